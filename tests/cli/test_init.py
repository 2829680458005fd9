import json
import re
import shutil
import subprocess
from pathlib import Path

import pytest
import yaml

import firstbad
from firstbad.cli.init import TARGET
from firstbad.cli.main import main
from tests.support.history import History
from tests.support.workflows import composite

EXAMPLE = Path(__file__).parents[2] / "examples/bisect.yml"


def workflow(name="CI", on="[push, pull_request]", runner="ubuntu-latest", run="pytest"):
    steps = f"[{{uses: actions/checkout@v7}}, {{name: Check, run: {run}}}]"
    return f"name: {name}\non: {on}\njobs:\n  unit:\n    runs-on: {runner}\n    steps: {steps}\n"


def load(path):
    return yaml.load(path.read_text(encoding="utf-8"), yaml.BaseLoader)


@pytest.fixture
def installed_from(tmp_path, monkeypatch):
    """Writes the record that pip keeps of where a package came from."""
    folder = tmp_path / "site/firstbad-1.0.0.dist-info"
    folder.mkdir(parents=True)
    monkeypatch.syspath_prepend(folder.parent)
    monkeypatch.setattr(firstbad, "__file__", str(folder.parent / "firstbad/__init__.py"))

    def record(url, metadata=""):
        (folder / "METADATA").write_text(f"Metadata-Version: 2.4\nName: firstbad\nVersion: 1.0.0\n{metadata}")
        (folder / "direct_url.json").write_text(url if isinstance(url, str) else json.dumps(url))

    return record


@pytest.fixture
def init(history, monkeypatch, capsys, tmp_path, installed_from):
    """Runs the command after saving some workflows, and returns its exit code and all that it printed."""
    monkeypatch.chdir(history.path)
    monkeypatch.setenv("GITHUB_SERVER_URL", (tmp_path / "server").as_uri())
    installed_from({"url": "https://github.com/firstbad/firstbad/archive/v1.zip"})

    def run(*args, **workflows):
        history.write({f".github/workflows/{name}.yml": text for name, text in workflows.items()})
        code = main(["init", *args])
        return code, "".join(capsys.readouterr())

    return run


@pytest.fixture
def target(history):
    return history.path / TARGET


def test_it_writes_the_main_example_and_shows_what_it_would_replay(init, target):
    code, said = init(ci=workflow())
    assert code == 0
    assert load(target) == load(EXAMPLE)
    assert all(words in said for words in ("Job unit", "Check", "container action", f"Wrote {TARGET}"))


def test_it_watches_only_workflows_that_can_turn_a_branch_red(init, target):
    _, said = init(
        ci=workflow(),
        nightly=workflow("Nightly", "{schedule: [{cron: '0 0 * * *'}]}"),
        pulls=workflow("Pulls", "pull_request"),
        tags=workflow("Tags", "{push: {tags: ['v*']}}"),
        unnamed=workflow("''"),
        stale="on: push\njobs: {stale: {runs-on: ubuntu-latest, steps: [{uses: actions/stale@v9}]}}",
        broken="jobs: [",
    )
    assert load(target)["on"]["workflow_run"]["workflows"] == [
        "CI",
        "Nightly",
        ".github/workflows/unnamed.yml",
    ]
    assert "Passed over .github/workflows/broken.yml" in said
    assert "Leaving Tags (.github/workflows/tags.yml): no push to a branch" in said
    assert "Leaving .github/workflows/stale.yml: none of its jobs tests" in said


def test_a_workflow_that_a_watched_one_calls_is_said_to_be_watched_there(init):
    _, said = init(
        ci="name: CI\non: push\njobs: {lint: {uses: ./.github/workflows/lint.yml}}",
        lint=workflow("Lint", "[pull_request, workflow_call]"),
    )
    assert "Leaving Lint (.github/workflows/lint.yml): CI runs it" in said


def test_it_leaves_release_workflows_and_says_so(init, history, target):
    ship = "  ship: {needs: unit, runs-on: ubuntu-latest, steps: [run: npm publish]}\n"
    history.git("symbolic-ref", "refs/remotes/origin/HEAD", "refs/remotes/origin/main")
    _, said = init(
        ci=workflow() + ship,
        release=workflow("Release on npm", "push") + ship,
        package=workflow("Package", "push", run="python -m build") + ship,
        notes=workflow("Release notes parser", "push"),
        old=workflow("Old", "{push: {branches: ['v1.*']}}"),
        own=workflow("Own script", run="./go"),
        theirs="name: Theirs\non: push\njobs: {test: {uses: acme/ci/.github/workflows/node.yml@v1}}",
    )
    assert load(target)["on"]["workflow_run"]["workflows"] == [
        "CI",
        "Release notes parser",
        "Own script",
        "Theirs",
    ]
    for words in (
        "Job ship: left, since it publishes with `npm publish`",
        "release.yml): it is a release workflow, and publishes with `npm publish`",
        "package.yml): it publishes with `npm publish`",
        "old.yml): a push to `main` does not run it",
        "acme/ci",
    ):
        assert words in said
    init("--watch", "release.yml")
    assert "Release on npm" in load(target)["on"]["workflow_run"]["workflows"]
    assert init("--watch", "relase.yml")[0] == 2


def test_it_chooses_the_host_for_a_job_that_needs_it_and_says_why(init, target):
    _, said = init(
        ci=workflow(), lint=workflow("Lint", runner="ubuntu-22.04", run="cargo +nightly fmt --check")
    )
    job = load(target)["jobs"]["bisect"]
    assert (job["runs-on"], job["steps"][0]["uses"]) == ("ubuntu-22.04", "firstbad/firstbad/host@v1")
    assert "Job unit of lint.yml: it uses nightly Rust" in said
    assert "may get no answer:\n  Job unit of lint.yml" in init("--action", "container")[1]


def test_a_job_for_another_machine_does_not_move_the_search_there(init, target):
    _, said = init(
        ci=workflow(),
        gpu=workflow("GPU", runner="[self-hosted, gpu]"),
        mac=workflow("Mac", runner="macos-15"),
    )
    assert load(target)["jobs"]["bisect"]["runs-on"] == "ubuntu-latest"
    assert "not bisected, since it runs on macOS" in said


def test_it_reads_the_workflow_of_another_repository(init, target, tmp_path):
    (tmp_path / "server/acme").mkdir(parents=True)
    theirs = History(tmp_path / "server/acme/ci")
    sha = theirs.commit({".github/workflows/all.yml": workflow(on="workflow_call", run="swift test")})
    _, said = init(ci=f"on: push\njobs: {{all: {{uses: acme/ci/.github/workflows/all.yml@{sha}}}}}")
    assert "Job all/unit of ci.yml: it uses the runner's own `swift`" in said


def test_it_reads_the_actions_that_a_search_would_run(init, target, tmp_path):
    (tmp_path / "server/acme").mkdir(parents=True)
    action = composite("- {run: sudo systemctl start db, shell: bash}")
    sha = History(tmp_path / "server/acme/db").commit({"action.yml": action})
    text = "on: push\njobs: {{unit: {{steps: [uses: acme/{}, run: pytest]}}}}"
    _, said = init(ci=text.format(f"db@{sha}"), old=text.format("gone@v1"))
    assert "`sudo systemctl start db`" in said
    assert used(target)[1] == "firstbad/firstbad/host@v1"
    assert "`acme/gone@v1` could not be fetched" in said


def used(target):
    return re.findall(r"uses: (?!actions/)(\S+)", target.read_text())


@pytest.mark.parametrize(
    ("record", "metadata", "origin", "action"),
    [
        (
            {"url": "ssh://git@github.com/ann/bisect.git", "vcs_info": {"commit_id": "a" * 40}},
            "",
            "",
            f"ann/bisect@{'a' * 40}",
        ),
        ({}, "Project-URL: Repository, https://github.com/ann/bisect\n", "", "ann/bisect@v1"),
        (
            {"url": "https://git.example/ann/bisect", "vcs_info": {"commit_id": "a" * 40}},
            "",
            "git@github.com:shop/app.git",
            "shop/firstbad@v1",
        ),
        ("[not json", "", "https://git.example/shop/app", "YOUR_OWN_ACCOUNT/firstbad@v1"),
    ],
)
def test_the_token_goes_to_this_copy_or_to_the_users_own_account(
    init, installed_from, history, target, record, metadata, origin, action
):
    installed_from(record, metadata)
    history.git("config", "remote.origin.url", origin)
    code, said = init(ci=workflow())
    assert (code, used(target)) == (0, [action.replace("@", "/triage@"), action])
    assert ("One thing is left to do" in said) == ("/firstbad" in action)


def test_a_clone_gives_its_origin_and_its_last_pushed_commit(init, installed_from, target, tmp_path):
    clone = History(tmp_path / "clone")
    pushed = clone.commit({"action.yml": "", "src/firstbad/__init__.py": ""})
    clone.git("config", "remote.origin.url", "https://ann:sesame@github.com/ann/bisect.git")
    clone.git("update-ref", "refs/remotes/origin/main", pushed)
    clone.commit()
    installed_from({"url": clone.path.as_uri(), "dir_info": {}})
    assert "sesame" not in init(ci=workflow())[1]
    assert used(target)[1] == f"ann/bisect@{pushed}"


def test_a_given_name_is_used_and_kept(init, target):
    init("--uses", "ann/bisect@v2", "--action", "host", ci=workflow())
    assert used(target) == ["ann/bisect/triage@v2", "ann/bisect/host@v2"]
    init()
    assert used(target)[1] == "ann/bisect@v2"
    code, said = init("--uses", "ann/bisect@v2\n      - run: evil")
    assert (code, "takes OWNER/REPO" in said) == (2, True)


def test_with_nothing_to_watch_it_keeps_the_comment_and_the_label(init, target):
    init(ci=workflow(on="pull_request"))
    assert set(load(target)["on"]) == {"issue_comment", "pull_request"}


@pytest.mark.parametrize(
    ("name", "pattern"),
    [("C++ [all]", r"C\+\+ \[all\]"), ("'a: \"b\" # c'", 'a: "b" # c'), ("🧪 Tests $x", "🧪 Tests $x")],
)
def test_a_name_stays_a_name(init, target, name, pattern):
    init(ci=workflow(name))
    assert load(target)["on"]["workflow_run"]["workflows"] == [pattern]


@pytest.mark.parametrize(
    ("runner", "args", "runs_on", "action"),
    [
        ("windows-latest", (), "windows-latest", "firstbad/firstbad/host@v1"),
        ("macos-15", (), "macos-15", "firstbad/firstbad/host@v1"),
        ("[self-hosted, gpu]", (), ["self-hosted", "gpu"], "firstbad/firstbad/host@v1"),
        ("ubuntu-24.04", ("--action", "host"), "ubuntu-24.04", "firstbad/firstbad/host@v1"),
        ("macos-15", ("--action", "container"), "ubuntu-latest", "firstbad/firstbad@v1"),
    ],
)
def test_it_chooses_the_runner_and_the_action(init, target, runner, args, runs_on, action):
    init(*args, ci=workflow(runner=runner))
    job = load(target)["jobs"]["bisect"]
    assert (job["runs-on"], job["steps"][0]["uses"]) == (runs_on, action)


@pytest.mark.parametrize(
    ("encoding", "newline"), [("utf-8", "\n"), ("utf-8-sig", "\r\n"), ("utf-16", "\r\n")]
)
def test_it_updates_its_own_file_however_that_was_saved(init, target, encoding, newline):
    init(ci=workflow())
    target.write_text(target.read_text(), encoding=encoding, newline=newline)
    assert "up to date" in init()[1]
    assert init(docs=workflow("Docs"))[0] == 0
    assert load(target)["on"]["workflow_run"]["workflows"] == ["CI", "Docs"]


def test_it_keeps_edits_unless_forced(init, target):
    init(ci=workflow())
    ours = target.read_text()
    edited = ours.replace("timeout-minutes: 60", "timeout-minutes: 90")
    target.write_text(edited)
    code, said = init()
    assert (code, target.read_text()) == (1, edited)
    assert "-    timeout-minutes: 90" in said
    assert (init("--force")[0], target.read_text()) == (0, ours)


def test_it_adds_no_second_bisect_workflow(init, target):
    code, said = init(ci=workflow(), pasted=EXAMPLE.read_text())
    assert (code, target.exists()) == (1, False)
    assert "pasted.yml already runs firstbad" in said


def test_a_dry_run_writes_nothing(init, target):
    code, said = init("--dry-run", ci=workflow())
    assert (code, target.exists()) == (0, False)
    assert "uses: firstbad/firstbad@v1" in said


def test_it_works_from_a_subfolder(init, history, target, monkeypatch):
    history.write({"docs/index.md": ""})
    monkeypatch.chdir(history.path / "docs")
    assert (init(ci=workflow())[0], target.exists()) == (0, True)


@pytest.mark.parametrize(
    ("args", "words"),
    [((), "No workflow"), (("--remove",), "needs `--agent"), (("--agent", "claude", "--force"), "only with")],
)
def test_wrong_use_is_explained(init, args, words):
    code, said = init(*args)
    assert code == 2
    assert words in said


def test_a_bare_repository_and_an_unwritable_target_are_explained(init, target, tmp_path, monkeypatch):
    target.mkdir(parents=True)
    assert "cannot be written" in init(ci=workflow())[1]
    monkeypatch.chdir(History(tmp_path / "bare", "--bare").path)
    assert "no working tree" in init()[1]


def test_an_agent_gets_its_hooks_and_no_workflow(init, history, target):
    settings = history.path / ".claude/settings.json"
    assert init("--agent", "claude", ci=workflow())[0] == 0
    assert "hook claude" in settings.read_text()
    assert not target.exists()
    assert init("--agent", "claude", "--remove")[0] == 0
    assert not settings.exists() or "hook claude" not in settings.read_text()


@pytest.mark.skipif(not shutil.which("actionlint"), reason="actionlint is not installed; run `make tools`")
@pytest.mark.parametrize("on", ["push", "pull_request"])
def test_actionlint_accepts_what_it_writes(init, target, on):
    init(ci=workflow("C++", on, "windows-latest"))
    subprocess.run(["actionlint", target], check=True)


def test_the_users_draft_and_link_stay(init, history, target):
    history.write({".github/workflows/bisect.draft": "mine"})
    assert init(ci=workflow())[0] == 0
    assert target.with_suffix(".draft").read_text() == "mine"
    target.unlink()
    target.symlink_to("not-there-yet")
    code, said = init()
    assert (code, target.is_symlink(), "is a link" in said) == (1, True, True)
