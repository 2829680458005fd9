import pytest

from firstbad.workflow.steps.environment_files import assignments


def test_step_files_hold_lines_and_blocks():
    assert assignments("A=b=c<<d\r\n\nB<<E=F\n1\n\nE=F\n") == {"A": "b=c<<d", "B": "1\n"}


@pytest.mark.parametrize("text", ["A", "=b", "A<<", "A<<END\nb"])
def test_a_malformed_step_file_is_an_error(text):
    with pytest.raises(ValueError, match=r"neither|never ends"):
        assignments(text)
