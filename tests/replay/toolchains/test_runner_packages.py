import sys
import zipfile

import pytest

from firstbad.replay.toolchains.runner_packages import RunnerPackages
from firstbad.replay.toolchains.setup_step import SetupStep, SharedSetup
from firstbad.sandbox.interfaces import RunAgain

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="the packages are those of Ubuntu's runners")


def test_a_package_of_the_runners_python_is_installed_when_a_job_misses_it(new_job, tmp_path, monkeypatch):
    with zipfile.ZipFile(tmp_path / "PyYAML-1-py3-none-any.whl", "w") as wheel:
        wheel.writestr("yaml.py", "print('ours')")
        wheel.writestr("PyYAML-1.dist-info/METADATA", "Metadata-Version: 2.1\nName: PyYAML\nVersion: 1\n")
        wheel.writestr("PyYAML-1.dist-info/WHEEL", "Wheel-Version: 1.0\nRoot-Is-Purelib: true\n")
        wheel.writestr("PyYAML-1.dist-info/RECORD", "")
    monkeypatch.setenv("PIP_NO_INDEX", "1")
    monkeypatch.setenv("PIP_FIND_LINKS", str(tmp_path))
    first = new_job("pip install a")
    ended = first.attempt("python3 -c 'import yaml'")
    with pytest.raises(RunAgain):
        first.toolchains.after_step(first.run, ended, True)
    second = new_job("pip install a")
    assert second.sh("python3 -c 'import yaml'") == "ours"
    second.toolchains.after_step(second.run, ended, True)  # Once is enough.
    assert "installed PyYAML" in " ".join(second.toolchains.notes())

    missed_in_ci, step = (
        RunnerPackages(ended.output),
        SetupStep(SharedSetup(False), first.run, first.env, tmp_path),
    )
    missed_in_ci.prepare(step)
    missed_in_ci.after_failure(step, ended.output)


def test_a_failed_import_counts_even_if_the_program_hides_it(new_job):
    hides = "try: import yaml\nexcept ImportError: exit('error: no parser')"
    install = new_job("pip install a", files={"check.py": hides})
    ended = install.attempt("python3 check.py")
    assert "yaml" not in ended.output
    with pytest.raises(RunAgain):
        install.toolchains.after_step(install.run, ended, True)
