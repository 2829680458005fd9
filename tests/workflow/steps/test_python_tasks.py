import pytest

from firstbad.workflow.steps.publishing import publishing
from firstbad.workflow.syntax.model import StepDefinition

INI = """\
[tox]
envlist = py3{11,12}, lint
[shared]
send = {envpython} -m twine upload dist/*
[testenv]
commands =
    pytest {posargs}
    nightly: - git push
[testenv:lint]
commands = ruff check
[testenv:wheel]
commands_post = {[shared]send}
"""
TOML = """\
env_list = ["3.12"]
env_run_base.commands = [["pytest", {replace = "posargs"}]]
env.wheel.commands = [["{env_python}", "-m", "twine", "upload", "dist/*"]]
"""
NOXFILE = """\
@nox.session
def docs(session):
    if session.posargs:
        session.run("git", "push")

@nox.session
def make_wheel(session):
    session.run("twine", "upload", *files)
"""


def published(files, script, **env):
    step = StepDefinition({"run": script, "env": env}, lambda path: files.get(path, "").encode())
    return (found := publishing(step)) and (found.what.split()[0], found.file)


@pytest.mark.parametrize(
    ("file", "text"),
    [
        ("tox.ini", INI),
        ("tox.ini", "\ufeff" + INI.replace("\n", "\r\n")),
        ("setup.cfg", INI.replace("[tox]", "[tox:tox]")),
        ("pyproject.toml", f"[tool.tox]\nlegacy_tox_ini = '''\n{INI}'''"),
        ("pyproject.toml", f"[tool.tox]\n{TOML}"),
        ("tox.toml", TOML),
    ],
)
def test_only_the_tox_environments_that_run_are_read(file, text):
    files = {"setup.cfg": "[metadata]\nname = a", file: text}
    for script in ("tox -e wheel", "uvx tox run -e lint,wheel -- -q", "python -m tox -ewheel"):
        assert published(files, script) == ("twine", file)
    assert published(files, "tox", TOXENV="wheel") == ("twine", file)
    for script in ("tox", "tox -e lint", "tox -e wheel --notest", "tox -e py312 -- -e wheel"):
        assert not published(files, script)


def test_a_line_for_one_factor_counts_only_there():
    assert published({"tox.ini": INI}, "tox -e py312-nightly") == ("git", "tox.ini")


def test_a_nox_session_is_read_as_far_as_it_is_sure_to_run():
    assert published({"noxfile.py": NOXFILE}, "pipx run nox -s docs make_wheel-3.12") == (
        "twine",
        "noxfile.py",
    )
    assert not published({"noxfile.py": NOXFILE}, "nox -s docs")


@pytest.mark.parametrize(
    "text", ["", "[", "\0", "tool = 1", "[tool.tox]\nenv = 1\nenv_list = [{}]", "(" * 9999]
)
def test_a_broken_file_shows_nothing(text):
    files = dict.fromkeys(("tox.ini", "pyproject.toml", "noxfile.py"), text)
    assert not published(files, "tox && nox -s a")


@pytest.mark.parametrize(
    ("text", "script", "publishes"),
    [
        (NOXFILE, "nox", True),
        (NOXFILE, "nox -t style", False),
        (NOXFILE, "nox --list", False),
        (f'nox.options.sessions = [\n  "docs",\n]\n{NOXFILE}', "nox", False),
        (f'nox.options.sessions = ("docs", "make_wheel")\n{NOXFILE}', "nox", True),
        (NOXFILE.replace("session\ndef make", "session(default=False)\ndef make"), "nox", False),
    ],
)
def test_nox_with_no_session_runs_the_default_ones(text, script, publishes):
    assert bool(published({"noxfile.py": text}, script)) is publishes
