import os
import shutil
import sys
import tempfile
from dataclasses import replace
from pathlib import Path

import pytest

from firstbad.errors import Unsupported
from firstbad.hunt.engine import hunt
from firstbad.replay.toolchains import Toolchains
from firstbad.replay.toolchains.launchers import write_script
from firstbad.replay.toolchains.rootless_sudo import report_left_out
from firstbad.replay.toolchains.setup_step import SetupStep, SharedSetup
from firstbad.replay.toolchains.sudo import provide_sudo
from firstbad.report.messages.toolchains import LeftOut
from firstbad.request import Hints, WorkflowCheck
from tests.support.bench import a_request, bench
from tests.support.history import History
from tests.support.searching import breaking_line, request_for
from tests.support.workflows import CI, job, search_job

linux = pytest.mark.skipif(sys.platform != "linux", reason="the container action runs on Linux")
as_root = pytest.mark.skipif(os.name == "nt" or os.geteuid() != 0, reason="needs root to change user")


@pytest.mark.parametrize(
    "script",
    [
        "sudo apt-get update",
        "make && sudo make install",
        "if x; then sudo y; fi",
        "A=1 sudo -E x",
        "brew install jq",
    ],
)
def test_a_laptop_needs_consent(script):
    with pytest.raises(Unsupported, match=r"`Deps`.*--allow-sudo"):
        Toolchains(a_request()).check_script(f"true\n  {script}\n", "Deps")
    for consent in ({"allow_sudo": True}, {"on_runner": True}):
        Toolchains(a_request(**consent)).check_script(script, "Deps")


@pytest.mark.parametrize("script", ["# sudo x", "echo no sudo here", "pytest sudo_test.py", "sudo-rs --help"])
def test_a_mention_needs_none(script):
    assert Toolchains(a_request()).check_script(script, "Test") is None


@pytest.mark.skipif(os.name == "nt", reason="the step is POSIX shell")
def test_sudo_hidden_in_a_script_is_refused_too(new_job):
    ended = new_job(files={"deps.sh": "sudo touch made"}).attempt("sh deps.sh")
    assert ended.code == 1
    assert "--allow-sudo" in ended.output


@linux
@as_root
def test_sudo_gives_the_unprivileged_user_no_rights():
    with tempfile.TemporaryDirectory(dir="/tmp") as area, bench(Path(area)) as new_run:
        os.chmod(area, 0o755)
        run = new_run(user=54321)
        env = provide_sudo(SetupStep(SharedSetup(True), run, run.env, run.tree), True).over(
            {"PATH": "/usr/bin:/bin"}
        )
        ended = run.execute(["sh", "-c", "sudo -E -u root A=1 sh -c 'echo $A $(id -u)'"], env=env)
        install = "mkdir -p ~/.local/bin; echo 'echo ours' > 'a b'; sudo install 'a b' /usr/local/bin/tool"
        script = f"{install}; sudo swapoff -a; ~/.local/bin/tool; test ! -e /usr/local/bin/tool"
        installed = run.execute(["sh", "-ec", script], cwd=run.temp, env=env | {"HOME": str(run.temp)})
    assert ended.output.strip() == "1 54321"
    assert (installed.code, installed.output.strip()) == (0, "ours")


@linux
def test_what_root_has_made_for_one_commit_does_not_fail_the_next(new_job, tmp_path, monkeypatch):
    (tmp_path / "real").mkdir()
    write_script(tmp_path / "real/sudo", 'exec "$@"')
    write_script(tmp_path / "real/gpg", 'echo "$@"')
    monkeypatch.setenv("PATH", f"{tmp_path}/real:{os.environ['PATH']}")
    first, second = new_job(on_runner=True), new_job(on_runner=True)
    for each in (first, second):
        each.sh(f"sudo ln -s a {tmp_path}/link")
    assert second.attempt(f"sudo ln -s b {tmp_path}/link").code == 1
    assert (first.attempt("sudo test -e nothing").code, first.sh("sudo gpg -o a")) == (1, "--yes -o a")


@pytest.mark.skipif(os.name == "nt", reason="the step is POSIX shell")
@pytest.mark.parametrize(("line", "culprit"), [("sudo true", None), ("sudo -n true || true", 2)])
def test_the_commit_that_first_calls_sudo_is_not_blamed(history, line, culprit):
    check = "test ! -e broken"
    changes = {0: {"test.sh": check}, 1: {"test.sh": f"{line}\n{check}"}, 2: {"broken": ""}}
    result, found = search_job(history, job("- run: sh -e test.sh"), changes, length=2)
    assert (found, "--allow-sudo" in " ".join(result.next_steps)) == (culprit, culprit is None)


@pytest.fixture
def open_temp(monkeypatch):
    """Another user can reach the scratch area there."""
    with tempfile.TemporaryDirectory(dir="/tmp") as area:
        os.chmod(area, 0o755)
        monkeypatch.setattr(tempfile, "tempdir", area)
        yield Path(area)


@linux
@as_root
@pytest.mark.skipif(not (shutil.which("cc") and shutil.which("make")), reason="needs a C compiler and make")
def test_a_library_that_root_would_install_is_found_in_the_home_folder(open_temp):
    files = {
        "answer.h": "int answer(void);",
        "answer.c": "int answer(void) { return 42; }",
        "use.c": "#include <answer.h>\nint main(void) { return answer(); }",
        "Makefile": "install:\n\tcc -shared -fPIC -o libanswer.so answer.c\n"
        "\tinstall -D -t $(DESTDIR)/usr/local/lib libanswer.so\n"
        "\tinstall -D -t $(DESTDIR)/usr/local/include answer.h\n",
    }
    with bench(open_temp) as new_run:
        run = new_run(user=54321)
        for name, text in files.items():
            (run.tree / name).write_text(text)
        (run.state / "lacked").mkdir()
        run.share(run.state)
        env = {"PATH": "/usr/bin:/bin", "HOME": str(run.temp)}
        step = SetupStep(SharedSetup(True), run, env, run.tree)
        script = "sudo make install; sudo ldconfig; cc use.c -lanswer; ./a.out"
        ended = run.execute(["sh", "-ec", script], env=provide_sudo(step, True).over(env))
        assert (ended.code, report_left_out(step)) == (42, [LeftOut.SYSTEM_INSTALL]), ended.output


@linux
@as_root
@pytest.mark.parametrize(
    ("line", "log", "status"),
    [
        ("sudo sysctl -w firstbad.test=1", "", "unsupported"),
        ("echo deb | sudo tee /etc/apt/firstbad-test/a.list", "", "unsupported"),
        ("sudo add-apt-repository ppa:a/b", "error: bad state", "range"),
    ],
)
def test_the_commit_that_needs_what_was_left_out_is_not_blamed(open_temp, line, log, status):
    """From c1 on the test fails here, and only here. c3 breaks it in CI too."""
    history = History(open_temp / "repo")
    check = "grep -q ok state || { echo 'error: bad state'; exit 1; }\n"
    lacks = "echo 'error: out of reach'; exit 1"
    steps = job(f"- run: {line}\n- name: Test\n  run: sh test.sh\n")
    commits = breaking_line(history, 3, 3, {0: {CI: steps, "test.sh": check}, 1: {"test.sh": check + lacks}})
    request = request_for(history, hints=Hints(log), good=commits[0], confirm=1)
    result = hunt(replace(request, check=WorkflowCheck(CI, step="Test"), run_as=54321, on_runner=True))
    assert result.status == status, result.summary
    assert any("The replay" in note and "job changes" in note for note in result.notes)
    assert log or "host action" in result.next_steps[0]
