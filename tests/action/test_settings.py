import json

import pytest

from firstbad.action.console import Console
from firstbad.action.settings import Inputs, Runner
from firstbad.errors import FirstbadError

RUNNER = {
    "GITHUB_API_URL": "https://ghe.example/api/v3/",
    "GITHUB_REPOSITORY": "o/r",
    "GITHUB_EVENT_NAME": "push",
}


def test_empty_inputs_take_their_defaults():
    assert Inputs.read(
        dict.fromkeys(("INPUT_LABEL", "INPUT_PHASE", "INPUT_CONFIRM", "INPUT_ENV"), " ")
    ) == Inputs.read({})


def test_inputs_as_people_write_them():
    inputs = Inputs.read(
        {
            "INPUT_MAX-RUNS": "9",
            "INPUT_NO_EXPLAIN": "True",
            "INPUT_ENV": "A=1\r\n\r\nB=x=y\r\n",
            "INPUT_WORKFLOW": "ci.yml",
            "INPUT_BRANCHES": "[main, 'release/*']",
        }
    )

    assert (inputs.options.max_runs, inputs.options.no_explain) == (9, True)
    assert inputs.options.env == {"A": "1", "B": "x=y"}
    assert (inputs.workflow, inputs.branches) == (".github/workflows/ci.yml", ("main", "release/*"))


@pytest.mark.parametrize("name", ["phase", "runners", "matrix", "confirm"])
def test_a_wrong_input_is_named(name):
    with pytest.raises(FirstbadError, match=f"`{name}` takes"):
        Inputs.read({f"INPUT_{name.upper()}": "nonsense"})


def test_there_is_no_default_host():
    with pytest.raises(FirstbadError, match="GITHUB_API_URL"):
        Runner.read({**RUNNER, "GITHUB_API_URL": ""})
    assert Runner.read(RUNNER).repository_url == "https://ghe.example/o/r"


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_the_event_is_read_however_it_was_saved(tmp_path, encoding):
    (tmp_path / "event").write_text(json.dumps({"é": 1}, ensure_ascii=False), encoding)

    assert Runner.read({**RUNNER, "GITHUB_EVENT_PATH": str(tmp_path / "event")}).event == {"é": 1}


def test_no_text_becomes_a_workflow_command_or_a_second_output(tmp_path, capfd):
    console = Console({"GITHUB_OUTPUT": str(tmp_path / "outputs")})
    console.secrets = ["hunter2"]
    text = "\x1b[0m ::add-mask::a\r\n::stop-commands::b\u2028#\x00#[error]c %0A::error::hunter2"

    console.say(text)
    console.warn(text)
    console.output({"result": "a\nculprit=forged"})
    console.write_outputs()

    said, warned = capfd.readouterr().out.splitlines()
    assert not said.lstrip().startswith("::")
    assert "%0A" not in warned
    assert "##[" not in said + warned
    assert "hunter2" not in said + warned
    assert (tmp_path / "outputs").read_text() == "result=a culprit=forged\n"
