import os
import sys
import tempfile
from pathlib import Path

import pytest

from firstbad.errors import Unsupported
from firstbad.replay.toolchains import Toolchains
from firstbad.replay.toolchains.launchers import write_script
from firstbad.replay.toolchains.setup_step import SetupStep, SharedSetup
from firstbad.replay.toolchains.sudo import provide_sudo
from tests.support.bench import a_request, bench
from tests.support.workflows import job, search_job

linux = pytest.mark.skipif(sys.platform != "linux", reason="the container action runs on Linux")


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
@pytest.mark.skipif(os.name == "nt" or os.geteuid() != 0, reason="needs root to change user")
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
