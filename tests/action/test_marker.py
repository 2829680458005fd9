import base64
import json

import pytest

from firstbad.action.marker import CheckName, Record


@pytest.mark.parametrize(
    "fields", [[], {"kind": "other", "key": ""}, {"kind": "answer", "key": "", "bad": "--all"}]
)
def test_a_damaged_marker_is_no_record(fields):
    assert Record.of(f"<!-- firstbad v1 {base64.b64encode(json.dumps(fields).encode()).decode()} -->") is None


def test_a_marker_of_version_1_is_read_and_written_unchanged():
    marker = (
        "<!-- firstbad v1 eyJraW5kIjoiYnJlYWthZ2UiLCJrZXkiOiIwYTFiMmMzZCIsInNwb3QiOnsid29ya2Zsb3ciOiJjaS55b"
        "WwiLCJqb2IiOiJ0ZXN0ICgzLjEyKSIsInN0ZXAiOiJUZXN0Iiwib2NjdXJyZW5jZSI6MX0sImJyYW5jaCI6Im1haW4iLCJydW4"
        "iOjUsImJhZCI6ImJiYmJiYmJiYmJiYmJiYmJiYmJiYmJiYmJiYmJiYmJiYmJiYmJiYmIiLCJodW50ZWQiOlsidC5weTo6eCJdL"
        "CJzdGF0dXMiOiJmb3VuZCJ9 -->"
    )
    check = CheckName("ci.yml", "test (3.12)", "Test", 1)
    record = Record(
        "breakage", "0a1b2c3d", check, "main", 5, bad="b" * 40, hunted=("t.py::x",), status="found"
    )

    assert Record.of(marker) == record
    assert record.marker == marker
