"""Steps that need what only a real run has: a token, a pull request, its list of changes, or a new machine."""

from pathlib import Path

import pytest

from firstbad.replay import handlers
from firstbad.replay.dry_run import dry_run_lines
from firstbad.replay.limitations import Limitations
from firstbad.replay.resources import JobResources
from firstbad.request import Options, Request, WorkflowCheck
from firstbad.workflow.jobs.runners import this_architecture
from firstbad.workflow.plan.workflow_plan import WorkflowPlan
from firstbad.workflow.syntax.model import load_workflow
from firstbad.workflow.syntax.remote import RemoteFiles
from tests.support.workflows import CI, composite, job, jobs

FILES = {
    "Makefile": "data:\n\tgh release download v1\nlint:\n\tgit diff --name-only origin/main | xargs ruff check\n"
    "NEW := $(shell git diff --name-only @~)\ncheck:\n\truff check $(NEW)\n",
    "lint.sh": "git rev-parse HEAD^ || exit 0\nfor a in $(git diff --name-only HEAD^); do flake8 $a; done",
    "lint-all.sh": 'if [ -n "$FAST" ]; then F=$(git diff --name-only HEAD^); fi\nflake8 $F',
}
NODE = "runs: {using: node20, main: a.js}"
SLIM = {"slim/action.yml": NODE, "slim/a.js": ""}
ACTIONS = {
    "github/super-linter": SLIM,
    "super-linter/super-linter": SLIM,
    "acme/fetch": {"action.yml": f"inputs: {{key: {{required: true}}, hint: {{}}}}\n{NODE}"},
    "acme/tool": {
        "action.yml": composite("[{run: $GITHUB_ACTION_PATH/get.sh, shell: bash}]"),
        "get.sh": "gh release download -R acme/tool",
    },
}
WITH_TOKEN = "env: {GH_TOKEN: '${{ github.token }}'}"
PULL_REQUEST = {"event_name": "pull_request"}


def fetch(name):
    files = {"action.yml": NODE, "a.js": "", **ACTIONS.get(name.repository, {})}
    return RemoteFiles("", "0" * 40, {path: (0o644, text.encode()) for path, text in files.items()})


def limits(workflow, step=None, github=None, failed_step=None, **options):
    files = {CI: workflow, **FILES}
    check = WorkflowCheck(CI, step=step, github=github or {})
    request = Request(Path(), check, Options(**options), on_runner=True)
    loaded = load_workflow(CI, lambda path: files[path].encode() if path in files else None, fetch)
    plan = WorkflowPlan(loaded, check, request.options, handlers.offer)
    return Limitations(JobResources(request), plan, plan.job(failed_step))


def before_test(step, **settings):
    return limits(job(f"[{{name: Prepare, {step}}}, {{name: Test, run: pytest}}]"), "Test", **settings)


@pytest.mark.parametrize(
    ("step", "name"),
    [
        (f"run: gh release download v1, {WITH_TOKEN}", "GH_TOKEN"),
        ("run: 'TAG=$(gh release view)'", "GH_TOKEN"),
        ("run: make data", "GH_TOKEN"),
        ("uses: acme/tool@v1", "GH_TOKEN"),
        ("uses: acme/fetch@v1, with: {key: '${{ secrets.DATA_KEY }}'}", "DATA_KEY"),
        ("uses: actions/github-script@v7, with: {script: await github.rest.repos.get()}", "GITHUB_TOKEN"),
    ],
)
def test_a_step_that_is_sure_to_need_a_credential_is_refused_until_it_has_one(step, name):
    assert f"--env {name}=VALUE" in before_test(step).refusal().next_steps[0]
    assert before_test(step, env={name: "a"}).refusal() is None
    assert before_test(step, skip_step=("Prepare",)).refusal() is None


@pytest.mark.parametrize(
    "step",
    [
        f"run: npm ci, {WITH_TOKEN}",
        "run: gh --version",
        "run: gh release download v1 || true",
        "run: 'echo \"tag=$(gh release view)\"'",
        "run: gh release download v1, continue-on-error: true",
        "run: gh release download v1, if: hashFiles('a')",
        "run: 'case $RUNNER_OS in Windows) gh release download v1 ;; esac'",
        "uses: acme/fetch@v1, with: {key: plain, hint: '${{ secrets.HINT }}'}",
        "uses: actions/github-script@v7, with: {script: 'if (a) await github.rest.repos.get()'}",
    ],
)
def test_a_step_that_may_do_without_a_credential_runs(step):
    limitations = before_test(step)
    assert (limitations.refusal(), limitations.job.steps[0].label) == (None, "Prepare")


def test_super_linter_needs_a_token_only_from_version_6():
    assert limits(job("[uses: github/super-linter/slim@v4]")).refusal() is None
    assert "needs a token" in limits(job("[uses: super-linter/super-linter/slim@v7]")).refusal().cause


@pytest.mark.parametrize(
    "step", ["run: gh auth setup-git", "uses: docker/login-action@v3, with: {password: '${{ secrets.HUB }}'}"]
)
def test_a_login_with_nothing_to_log_in_with_is_passed_over(step):
    limitations = before_test(step)
    assert (limitations.refusal(), [each.label for each in limitations.job.steps]) == (None, ["Test"])
    assert "needs a token or a password" in "".join(dry_run_lines(limitations))


def test_a_job_that_gives_an_output_is_refused_only_if_the_test_reads_that():
    workflow = jobs("""
        find:
          runs-on: ubuntu-latest
          outputs: {tag: "${{ steps.a.outputs.tag }}"}
          steps: [{id: a, run: gh release view}]
        test: {runs-on: ubuntu-latest, needs: find, if: needs.find.outputs.tag, steps: [run: "pytest ARGS"]}
        """)
    assert limits(workflow).refusal() is None
    assert (
        "`gh release view`"
        in limits(workflow.replace("ARGS", "${{ needs.find.outputs.tag }}")).refusal().cause
    )


@pytest.mark.parametrize(
    "steps",
    [
        "run: pre-commit run --from-ref origin/main --to-ref HEAD",
        "run: npx nx affected -t test",
        "run: pnpm vitest --changed",
        "run: make lint",
        "run: make check",
        "run: ./lint.sh",
        "run: pytest --picked",
        "run: git diff-tree --name-only -r HEAD | xargs flake8",
        "run: flake8 `git show --name-only --format=`",
        "run: 'ruff check $(git -C . diff --name-only ${{ github.event.before }} ${{ github.sha }})'",
        "run: flake8 $(git diff --name-only $(git merge-base HEAD trunk) | grep -E '(py|pyi)$')",
        "{uses: acme/get-changed-files@v1, id: a}, run: 'flake8 ${{ steps.a.outputs.added }}'",
        "{uses: tj-actions/changed-files@v46, id: a}, "
        "run: 'echo F=${{ steps.a.outputs.added_files }} >> $GITHUB_ENV', run: 'flake8 ${{ env.F }}'",
        "{uses: golangci/golangci-lint-action@v9, with: {only-new-issues: true}}",
        "{uses: tj-actions/changed-files@v46, id: a}, run: 'eslint ${{ steps.a.outputs.all_changed_files }}'",
        "run: 'echo \"FILES=$(git diff --name-only HEAD^)\" >> $GITHUB_ENV', run: ruff check $FILES",
        "run: git diff --name-only origin/main > changed.txt, run: xargs ruff check < changed.txt",
    ],
)
def test_a_check_of_only_what_changed_is_refused(steps):
    assert "checks only what changed" in limits(job(f"[{steps}]")).refusal().cause


@pytest.mark.parametrize(
    "script",
    [
        "git diff --name-only HEAD^; pytest",
        "echo Try git diff origin/main && pytest",
        "npm test && git diff --exit-code --name-only $OUT_DIR",
        "git log -1 --oneline | cat; pytest --junitxml=origin/report.xml",
        "pytest; codecov --branch origin/main",
        "pnpm test --filter ./packages/[a-m]*",
        "vitest run --changed=false",
        "./lint-all.sh",
        "go generate && git diff --exit-code main.go",
        "npm run build && git diff --exit-code $BASE_DIR",
        "git fetch origin main && pytest && diff-cover --compare-branch origin/main",
        "if [ $GITHUB_EVENT_NAME = pull_request ]; then jest --changedSince main; else jest; fi",
    ],
)
def test_a_check_of_everything_runs(script):
    assert limits(job(f"[run: '{script}']")).refusal() is None


def test_such_a_linter_beside_the_tests_is_refused_only_when_it_is_the_failed_step():
    workflow = job("[{name: Lint, run: make lint}, {name: Test, run: pytest}]")
    assert [bool(limits(workflow, failed_step=name).refusal()) for name in (None, "Test", "Lint")] == [
        False,
        False,
        True,
    ]


@pytest.mark.parametrize("base", ["$GITHUB_BASE_REF", "${{ github.event.pull_request.base.sha }}"])
def test_a_step_that_needs_a_pull_requests_base_is_refused_until_it_has_one(base):
    step = f"run: 'git fetch origin {base}'"
    assert "GITHUB_BASE_REF=NAME" in before_test(step, github=PULL_REQUEST).refusal().next_steps[0]
    assert before_test(step, github=PULL_REQUEST, env={"GITHUB_BASE_REF": "main"}).refusal() is None
    assert before_test(step).refusal() is None


def test_a_linter_that_rejects_an_empty_token_is_refused_only_if_it_gets_one():
    workflow = job(f"[{{run: uvx zizmor ., {WITH_TOKEN}}}]")
    assert "--env GH_TOKEN=VALUE" in limits(workflow).refusal().next_steps[0]
    assert limits(workflow, env={"GH_TOKEN": "a"}).refusal() is None
    assert limits(job("[run: uvx zizmor .]")).refusal() is None


def test_no_run_is_skipped_as_a_duplicate():
    test = "{run: pytest, if: steps.a.outputs.should_skip == 'false'}"
    steps = f"[{{uses: fkirc/skip-duplicate-actions@v5, id: a}}, {test}]"
    assert [each.decision.handling.name for each in limits(job(steps)).job.planned] == [
        "PROVIDED",
        "REPLAYED",
    ]


@pytest.mark.parametrize(
    ("step", "refused"),
    [
        ("run: cd /home/runner/work/app/app/web && npm ci", True),
        ("run: npm ci, env: {NODE_PATH: /home/runner/work/app/app}", True),
        ("run: 'sed -i s,/home/runner/work/app/app,, report.xml'", False),
        ("run: mkdir -p /home/runner/work/app/cache", False),
    ],
)
def test_a_step_that_names_the_runners_own_checkout_is_refused(step, refused):
    assert ("never the commit under test" in str(before_test(step).refusal())) is refused


@pytest.mark.parametrize(
    ("script", "refused"),
    [
        ("mkdir /tmp/lib && cp a /tmp/lib", True),
        ("git clone ../a /tmp/lib", True),
        ("mkdir -p /tmp/lib", False),
        ("mkdir /tmp/lib || true", False),
        ("rm -rf /tmp/lib; mkdir /tmp/lib", False),
    ],
)
def test_a_folder_that_can_be_made_only_once_needs_a_reset(script, refused):
    assert ("--reset" in str(before_test(f"run: {script}").refusal())) is refused
    assert before_test(f"run: {script}", reset="rm -rf /tmp/lib").refusal() is None


def test_a_job_for_another_processor_is_warned_of():
    text = "".join(dry_run_lines(limits(job("[run: pytest]", "runs-on: ubuntu-24.04-arm"))))
    assert ("runs on `ubuntu-24.04-arm`" in text) is (this_architecture() != "ARM64")


def test_a_step_is_sure_to_run_when_it_has_the_same_condition_as_the_test():
    steps = "[{run: gh release download, if: hashFiles('a')}, {run: pytest, if: hashFiles('FILE')}]"
    assert limits(job(steps.replace("FILE", "a"))).refusal()
    assert not limits(job(steps.replace("FILE", "b"))).refusal()
