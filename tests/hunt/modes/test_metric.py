import json
import subprocess
from pathlib import Path

import pytest

from tests.support.searching import culprit_of, search

P95 = ("--metric", r"p95=([\d.]+)")
QUICK = ("--confirm", 1, "--no-explain")
# Adds up to 1% of noise, from a counter outside the tree, and notices a run that overlaps with another.
NOISY = """#!/bin/sh
mkdir "$LUCK.busy" || touch "$LUCK.overlapped"
read luck < "$LUCK"; luck=$(((luck * 1103515245 + 12345) % 2147483648)); echo $luck > "$LUCK"
echo "p95=$(($(cat ms) * (1000 + luck / 65536 % 10)))"
rmdir "$LUCK.busy"
"""


def with_levels(history, length, levels, script="#!/bin/sh\necho p95=$(cat ms)\n"):
    changes = {number: {"ms": f"{level}\n"} for number, level in levels.items()}
    changes[0]["bench"] = script
    return history.line(length, changes)


def predicate_at(history, result, sha):
    history.git("checkout", "-q", "-f", sha)
    return subprocess.run([result["predicate"]], cwd=history.path, check=False).returncode


def test_a_noisy_slowdown_is_found_one_run_at_a_time(history, tmp_path, monkeypatch):
    (tmp_path / "luck").write_text("1\n")
    monkeypatch.setenv("LUCK", str(tmp_path / "luck"))
    commits = with_levels(history, 10, {0: 40, 7: 300}, NOISY)
    result = history.bisect(*P95, "--jobs", 4, "--good", commits[0], "--", "./bench")
    assert (result["status"], result["culprit"]["sha"]) == ("found", commits[7])
    assert not (tmp_path / "luck.overlapped").exists()
    assert len(result["steps"]) == 1 + 6 + 3 + 6
    metric = result["metric"]
    assert metric["interval"][0] < metric["change"] < metric["interval"][1]
    assert metric["change"] == pytest.approx(6.5, rel=0.05)
    charted = [commits.index(point["sha"]) for point in metric["series"]]
    assert charted == sorted({0, 6, 7, 10, *charted})
    assert len(result["confirmation"]) == 2 * len(metric["after"]["values"]) >= 6
    for step in result["steps"] + result["confirmation"]:
        assert step["outcome"] == ("fail" if commits.index(step["sha"]) >= 7 else "pass")
    assert [predicate_at(history, result, sha) for sha in commits[6:8]] == [0, 1]
    out = Path(result["predicate"]).parent
    assert "xychart-beta" in (out / "report.md").read_text()
    assert "<svg" in (out / "report.html").read_text()


def test_the_largest_step_is_reported_at_once_and_the_others_follow(history):
    commits = with_levels(history, 12, {0: 40, 3: 60, 9: 300})
    result = history.bisect(*P95, *QUICK, "--good", commits[0], "--", "./bench")
    assert (result["culprit"]["sha"], result["more"]) == (commits[9], [])
    assert "more than the commits named explain" in " ".join(result["notes"])
    done = history.firstbad("run", *P95, "--confirm", 1, "--json", "--good", commits[0], "--", "./bench")
    assert f"{commits[9][:8]} made the number worse:" in done.stderr
    result = json.loads(done.stdout)
    assert "more than the commits named explain" not in " ".join(result["notes"])
    assert [each["culprit"]["sha"] for each in (result, *result["more"])] == [commits[3], commits[9]]
    assert [step["value"] for step in result["more"][0]["confirmation"] if step["outcome"] == "fail"] == [300]


@pytest.mark.parametrize(
    ("levels", "flags", "status", "culprit"),
    [
        ({0: 40, 4: 20}, (), "bad_passes", None),
        ({0: 40, 4: 20}, ("--higher-is-better",), "found", 4),
        ({n: 100 + 5 * n for n in range(9)}, (), "gradual", None),
        ({0: 40, 2: 90, 6: 300}, ("--threshold", 100), "found", 6),
        ({0: 40, 6: 300}, ("--threshold", 10), "good_fails", None),
        ({0: 40, 6: 300}, ("--threshold", 500), "bad_passes", None),
        ({0: 40, 3: "none", 5: 300}, (), "range", None),
        ({0: "none", 3: 40}, (), "unsupported", None),
    ],
)
def test_each_status(history, levels, flags, status, culprit):
    commits = with_levels(history, 8, levels)
    result = history.bisect(*P95, *flags, *QUICK, "--good", commits[0], "--", "./bench")
    assert result["status"] == status
    assert (result["culprit"] or {}).get("sha") == (culprit and commits[culprit])
    assert result["candidates"] == (commits[3:6] if status == "range" else [])


def test_a_gate_that_fails_when_slow_still_gives_its_number_and_a_crash_does_not(history):
    gate = "#!/bin/sh\necho p95=$(cat ms)\n[ $(cat ms) = 1 ] && exit 139\n[ $(cat ms) -lt 100 ]\n"
    commits = with_levels(history, 8, {0: 40, 4: 1, 5: 40, 7: 300}, gate)
    result = history.bisect(*P95, *QUICK, "--good", commits[0], "--", "./bench")
    assert result["culprit"]["sha"] == commits[7]
    assert {step["outcome"] for step in result["steps"] if step["sha"] == commits[4]} == {"skip"}


def test_a_result_file_with_several_benchmarks(history):
    def results(parse, dump):
        rows = {"parse": parse, "dump": dump, "idle": 1}
        return {"in.json": json.dumps([{"name": name, "unit": "ms", "value": v} for name, v in rows.items()])}

    commits = history.line(8, {0: results(5, 7), 2: results(5, 9), 6: results(50, 9)})
    result = history.bisect("--metric-file", "out.json", "--good", commits[0], "--", "cp in.json out.json")
    named = [(each["culprit"]["sha"], each["tests"]) for each in (result, *result["more"])]
    assert named == [(commits[2], ["dump"]), (commits[6], ["parse"])]
    assert [predicate_at(history, result, sha) for sha in commits[1:3]] == [0, 1]


def test_a_score_that_fell_beside_a_steady_time_points_to_higher_is_better(history):
    rows = '[{"name": "time", "value": 1}, {"name": "score", "value": %d}]'
    commits = history.line(1, {0: {"in.json": rows % 9}, 1: {"in.json": rows % 3}})
    result = history.bisect("--metric-file", "out.json", "--good", commits[0], "--", "cp in.json out.json")
    assert result["next_steps"] == ["`score` fell. If a lower number is worse, add `--higher-is-better`."]


def rows_file(**rows):
    return {"in": json.dumps([{"name": name, "value": v, "unit": unit} for name, (v, unit) in rows.items()])}


def search_file(history, good, **options):
    return search(history, "cp in out", good=good, metric_file="out", confirm=1, **options)


@pytest.mark.parametrize("flag", [False, True])
def test_each_row_has_its_own_direction(history, flag):
    levels = {0: (100, 5), 1: (200, 5), 2: (200, 10)}
    shas = history.line(2, {n: rows_file(rate=(r, "ops/s"), size=(s, "MB")) for n, (r, s) in levels.items()})
    result = search_file(history, shas[0], higher_is_better=flag)
    assert (culprit_of(result), result.tests, result.more) == (shas[2], ("size",), ())
    assert ("lower, in spite" if flag else "higher, as a rate is: `rate` in `ops/s`") in " ".join(
        result.notes
    )


def test_a_rate_that_falls_across_units_and_the_rows_that_were_not_compared(history):
    good = rows_file(rate=(1.2, "GB/s"), gone=(1, "s"), odd=(1, "s"), nan=(1, "s"), gap=(1, "s"))
    middle = rows_file(rate=(1200, "MB/s"))
    bad = rows_file(rate=(400, "MB/s"), new=(1, "s"), odd=(1, "MB"), nan=("n/a", "s"), gap=(1, "s"))
    shas = history.line(2, {0: good, 1: middle, 2: bad})
    result = search_file(history, shas[0])
    assert (culprit_of(result), result.metric.unit, result.metric.series[0].values[0]) == (
        shas[2],
        "MB/s",
        1200,
    )
    notes = " ".join(result.notes)
    for words in (
        "bad end gives no number for it: `gone`",
        "it: `new`",
        "converted: `odd`",
        "for `nan`",
        "for `gap`",
    ):
        assert words in notes
    assert [predicate_at(history, vars(result), sha) for sha in shas] == [0, 0, 1]


def test_a_threshold_is_in_the_unit_that_the_bad_end_prints(history):
    shas = with_levels(history, 3, {0: "900 ms", 1: "1.1 s", 2: "2.7 s"})
    result = search(history, "./bench", good=shas[0], metric=P95[1], threshold=1.0, confirm=1)
    assert (culprit_of(result), result.metric.before.values[0]) == (shas[1], 0.9)


def test_go_with_several_processor_counts(history):
    text = "BenchmarkX 9 100 ns/op\nBenchmarkX-2 9 100 ns/op\nBenchmarkX-4 9 %d ns/op\n"
    shas = history.line(2, {0: {"in": text % 100}, 1: {"in": text % 500}})
    result = search_file(history, shas[0])
    assert (culprit_of(result), result.tests) == (shas[1], ("BenchmarkX-4",))


def test_a_number_that_equals_a_value_of_env_is_read(history):
    shas = with_levels(history, 2, {0: 1000, 2: 2000})
    result = search(history, "./bench", good=shas[0], metric=P95[1], env={"ROWS": "1000"}, confirm=1)
    assert culprit_of(result) == shas[2]


def test_a_mistyped_command_is_wrong_use(history):
    history.line(1, {})
    done = history.firstbad("run", *P95, "--good", "HEAD~", "--", "./typo")
    assert (done.returncode, "command was not found" in done.stderr) == (2, True)


def test_a_committed_result_file_is_not_this_runs(history):
    commits = history.line(1, {n: {"out.json": f'[{{"name": "a", "value": {n + 1}}}]'} for n in (0, 1)})
    result = history.bisect("--metric-file", "out.json", "--good", commits[0], "--", "true")
    assert result["status"] == "unsupported"
    assert "did not write `out.json`" in result["summary"]


def test_a_result_file_outside_the_tree_is_read_when_fresh_and_never_removed(history, tmp_path):
    outside = tmp_path / "out.json"
    commits = history.line(2, {n: {"in.json": f'[{{"name": "a", "value": {n + 1}}}]'} for n in (0, 2)})
    words = ("--metric-file", outside, *QUICK, "--good", commits[0], "--")
    assert history.bisect(*words, f"cp in.json {outside}")["culprit"]["sha"] == commits[2]
    assert history.bisect(*words, "true")["status"] == "unsupported"
    assert outside.exists()


def test_criterions_folder(history):
    def estimates(ns):
        return {"e.json": json.dumps({"median": {"point_estimate": ns}})}

    commits = history.line(2, {0: estimates(10), 1: estimates(20)})
    command = (
        "mkdir -p target/criterion/parse/big/new && cp e.json target/criterion/parse/big/new/estimates.json"
    )
    result = history.bisect("--metric-file", "target/criterion", *QUICK, "--good", commits[0], "--", command)
    assert (result["culprit"]["sha"], result["tests"]) == (commits[1], ["parse/big"])


def test_wall_time_leaves_the_set_up_out(history):
    commits = history.line(0, {0: {"notes.txt": ""}})
    words = ("--wall-time", "--setup", "sleep 1", "--max-runs", 1, "--good", commits[0], "--", "sleep 0.01")
    [step] = history.bisect(*words)["steps"]
    assert 0.01 <= step["value"] <= step["seconds"] - 1


def test_with_no_good_end_it_looks_back_past_commits_that_cannot_be_measured(history):
    commits = with_levels(history, 20, {0: "none", 6: 40, 9: 300})
    assert history.bisect(*P95, *QUICK, "--", "./bench")["culprit"]["sha"] == commits[9]


@pytest.mark.parametrize(("on_main", "status"), [(300, "found"), (40, "good_fails")])
def test_a_good_end_on_another_branch(history, on_main, status):
    with_levels(history, 1, {0: 40})
    history.git("checkout", "-q", "-b", "release")
    good = history.commit({"ms": "20\n"})
    history.git("checkout", "-q", "main")
    history.commit({"ms": f"{on_main}\n"})
    assert history.bisect(*P95, *QUICK, "--good", good, "--", "./bench")["status"] == status


def test_a_stopped_search_resumes_where_it_was(history):
    commits = with_levels(history, 12, {0: 40, 7: 300})
    words = (*P95, *QUICK, "--good", commits[0], "--", "./bench")
    stopped = history.bisect("--max-runs", 9, *words)
    assert (stopped["status"], commits[7] in stopped["candidates"]) == ("incomplete", True)
    resumed = history.bisect("--resume", *words)
    assert [step["log"] for step in resumed["steps"][:9]] == [step["log"] for step in stopped["steps"]]
    assert resumed["culprit"]["sha"] == commits[7]


@pytest.mark.slow
@pytest.mark.parametrize(
    ("branch", "culprits"),
    [([100, 200, 400], [1, 2]), ([110, 120, 130, 140, 150], []), ([200, 200, 100, 200], [3])],
)
def test_a_merged_branch_may_hold_several_steps_or_none(history, tmp_path, monkeypatch, branch, culprits):
    (tmp_path / "luck").write_text("1\n")
    monkeypatch.setenv("LUCK", str(tmp_path / "luck"))
    (good,) = with_levels(history, 0, {0: 100}, NOISY)
    history.git("checkout", "-qb", "topic")
    inside = [history.commit({"ms": f"{level}\n", f"note{at}": ""}) for at, level in enumerate(branch)]
    history.git("checkout", "-q", "main")
    merge = history.merge("topic")
    result = history.bisect(*P95, "--confirm", 1, "--good", good, "--", "./bench")
    assert [each["culprit"]["sha"] for each in (result, *result["more"])] == (
        [inside[at] for at in culprits] or [merge]
    )


def test_a_step_that_was_reverted_before_a_creep_names_nobody(history):
    creep = {13 + at: 100 + 10 * at for at in range(11)}
    commits = with_levels(history, 23, {0: 100, 1: 200, **creep})
    assert search(history, "./bench", good=commits[0], metric=P95[1], confirm=1).status == "gradual"


def test_a_branch_is_measured_against_its_own_base(history):
    command = "echo p95=$(($(cat ms) * $(cat factor)))"
    good = history.commit({"ms": "100\n", "factor": "1\n"})
    history.git("checkout", "-qb", "topic")
    on_branch = history.commit({"factor": "2\n"})
    history.git("checkout", "-q", "main")
    on_main = history.commit({"ms": "500\n"})
    history.merge("topic")
    result = history.bisect(*P95, "--confirm", 1, "--good", good, "--", command)
    assert {each["culprit"]["sha"] for each in (result, *result["more"])} == {on_main, on_branch}
