import pytest

from firstbad.replay.toolchains import runner_libraries
from firstbad.request import Hints
from firstbad.sandbox.interfaces import Exit, RunAgain


def lacks(library):
    return f"ImportError: {library}: cannot open shared object file: No such file or directory"


def test_a_library_of_the_runners_is_installed_unless_ci_lacked_it_too(new_job, monkeypatch):
    installed = []
    monkeypatch.setattr(
        runner_libraries, "install_from_debian", lambda _, *names: not installed.extend(names)
    )
    job = new_job(hints=Hints(lacks("libpq.so.5")))

    def fail(library):
        job.toolchains.after_step(job.run, Exit(1, lacks(library)), True)

    fail("libpq.so.5")
    fail("libown.so")
    assert not installed
    with pytest.raises(RunAgain):
        fail("libgthread-2.0.so.0")
    fail("libGL.so.1")  # It came with the first, so another run would not help.
    assert "libgl1" in installed
