import pytest

from firstbad.workflow.steps.publishing import publishing
from firstbad.workflow.steps.roles import Role, role_of
from firstbad.workflow.syntax.model import StepDefinition

FILES = {
    "justfile": """\
docker := "docker"
alias a := all
quick *args:
    pytest {{args}}

all: quick (image "x")
[private]
@image tag:
    echo start

    -{{ docker }} push {{tag}}
""",
    "Taskfile.yml": """\
tasks:
  default: pytest
  all: {deps: [default], cmds: [{task: image}]}
  image: {cmds: [{cmd: "{{.DOCKER}} push a"}]}
""",
    "composer.json": """{"scripts": {"quick": "@php vendor/bin/phpunit", "all": ["@quick", "@image"],
        "image": "docker push a"}}""",
    "pyproject.toml": """\
[tool.hatch.envs.default.scripts]
quick = "pytest {args}"
[tool.hatch.envs.ci.scripts]
all = ["quick", "image"]
image = "- docker push a"
""",
}


def step(script, change=lambda text: text):
    return StepDefinition(
        {"run": script}, lambda path: (path in FILES and change(FILES[path]).encode()) or None
    )


@pytest.mark.parametrize("change", [str, lambda text: "\ufeff" + text.replace("\n", "\r\n")])
@pytest.mark.parametrize(
    ("file", "tests", "publishes"),
    [
        ("justfile", "just", "just a"),
        ("justfile", "just quick all", "just --verbose all"),
        ("Taskfile.yml", "task", "task all"),
        ("composer.json", "composer quick", "composer run-script all"),
        ("pyproject.toml", "hatch run quick", "hatch run +py=3.12 ci:all"),
    ],
)
def test_a_task_is_what_it_and_the_tasks_that_it_needs_run(file, tests, publishes, change):
    assert (role_of(step(tests, change)), publishing(step(tests, change))) == (Role.TEST, None)
    found = publishing(step(publishes, change))
    assert (found.what.split()[:2], found.file) == (["docker", "push"], file)


@pytest.mark.parametrize("text", ["", "[", "\0", "1", "tool = 1", '{"tasks": {"all": [1, []]}}', "[" * 9999])
def test_a_broken_file_shows_nothing(text):
    assert not publishing(step("just all; task all; composer all; hatch run ci:all", lambda _: text))
