import pytest

from firstbad.action.inputs import Inputs
from firstbad.errors import FirstbadError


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
