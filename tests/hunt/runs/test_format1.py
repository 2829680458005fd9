"""Journals that the first release wrote, for the history below, resume in every mode."""

import io
import shutil
from pathlib import Path

import pytest
from PIL import Image

JOURNALS = Path(__file__).parents[2] / "fixtures/format-1/journals"
SUITE = "import os, unittest\nclass T(unittest.TestCase):\n    def test_a(self): assert not os.path.exists('bug')\n"
SEARCHES = {
    "tests": ("--", "python -m unittest"),
    "flaky": ("--flaky", "--", "! test -e bug"),
    "metric": ("--metric", r"ms=(\d+)", "--", "test -e bug && echo ms=200 || echo ms=100"),
    "image": ("--image", "out.bmp", "--", "cp in.bmp out.bmp"),
    "manual": ("--manual",),
    "env": ("--env", "FILE=bug", "--", '! test -e "$FILE"'),
}


def bitmap(colour):
    buffer = io.BytesIO()
    Image.new("RGB", (8, 8), colour).save(buffer, "BMP")
    return buffer.getvalue()


def build(history):
    changes = {0: {"test_it.py": SUITE, "in.bmp": bitmap("white")}, 3: {"bug": "", "in.bmp": bitmap("black")}}
    return history.line(6, {**changes, 5: {"later": ""}})


def resumed(history, out, name, good, words, journals=JOURNALS):
    out.mkdir(exist_ok=True)
    shutil.copy(journals / f"{name}.jsonl", out / "journal.jsonl")
    result = history.bisect("--resume", "--no-explain", "--out", out, "--good", good, *words)
    return result, [step["phase"] for step in result["steps"] if step["log"].startswith(str(out))]


@pytest.mark.parametrize("name", ["tests", "flaky", "metric", "image", "manual"])
def test_no_run_is_repeated(history, tmp_path, name):
    shas, out = build(history), tmp_path / "out"
    if name == "image":  # The pictures that its journal names.
        history.bisect("--no-explain", "--confirm", 1, "--out", out, "--good", shas[0], *SEARCHES[name])
    result, made_now = resumed(history, out, name, shas[0], SEARCHES[name])
    assert (result["culprit"]["sha"], made_now) == (shas[3], [])


def test_numbers_are_kept_whatever_limit_the_ends_gave_then(history, tmp_path):
    recorded = (JOURNALS / "metric.jsonl").read_text()
    (tmp_path / "metric.jsonl").write_text(recorded.replace("limit=150.0", "limit=151.5"))
    shas = build(history)
    result, made_now = resumed(history, tmp_path / "out", "metric", shas[0], SEARCHES["metric"], tmp_path)
    assert (result["culprit"]["sha"], made_now) == (shas[3], [])


def test_with_env_values_which_it_did_not_record_its_runs_only_steer(history, tmp_path):
    shas, words = build(history), SEARCHES["env"]
    result, made_now = resumed(history, tmp_path / "same", "env", shas[0], words)
    assert (result["culprit"]["sha"], set(made_now)) == (shas[3], {"anchor", "confirm"})
    result, _ = resumed(history, tmp_path / "other", "env", shas[0], ("--env", "FILE=later", *words[2:]))
    assert result["culprit"]["sha"] == shas[5]
