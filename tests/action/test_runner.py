import json

import pytest

from firstbad.action.runner import RunnerEnv
from firstbad.errors import FirstbadError

RUNNER = {
    "GITHUB_API_URL": "https://ghe.example/api/v3/",
    "GITHUB_REPOSITORY": "o/r",
    "GITHUB_EVENT_NAME": "push",
}


def test_there_is_no_default_host():
    with pytest.raises(FirstbadError, match="GITHUB_API_URL"):
        RunnerEnv.read({**RUNNER, "GITHUB_API_URL": ""})
    assert RunnerEnv.read(RUNNER).repository_url == "https://ghe.example/o/r"


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_the_event_is_read_however_it_was_saved(tmp_path, encoding):
    (tmp_path / "event").write_text(json.dumps({"é": 1}, ensure_ascii=False), encoding)

    assert RunnerEnv.read({**RUNNER, "GITHUB_EVENT_PATH": str(tmp_path / "event")}).event == {"é": 1}
