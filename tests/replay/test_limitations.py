"""What the container action refuses before any run."""

from pathlib import Path

import pytest

from firstbad.replay import handlers
from firstbad.replay.dry_run import dry_run_lines
from firstbad.replay.limitations import Limitations
from firstbad.replay.resources import JobResources
from firstbad.request import Options, Request, WorkflowCheck
from firstbad.workflow.plan.workflow_plan import WorkflowPlan
from tests.support.workflows import CI, job, parsed

FILES = {
    "package.json": '{"scripts": {"db": "docker start db || true"}}',
    "Makefile": "app:\n\tcc a.c\nimage: $(FILES)\n\tdocker build .\n"
    "up:\n\tdocker compose up -d\nifdef MAC\nmac:\n\tbrew install a\nendif\n",
    "db.sh": 'if [[ "${PG-}" =~ ^[0-9.]+$ ]]; then\n  sudo mount a\n  sudo mount b\nfi\n',
    "do.sh": 'up() {\n  docker compose up\n}\ncase "$1" in\n  up)\n    up ;;\n  *) pytest ;;\nesac\n',
    "quiet.sh": "[ -e done ] && exit 0\ndocker pull a\n",
    "maybe.sh": "if command -v docker; then\n  for a in b; do\n    :\n  done\n  docker pull a\nfi\n",
}

CROSS = 'echo "TOOL=cross" >> $GITHUB_ENV'


def in_container(steps, **options):
    check = WorkflowCheck(CI, step="Test")
    request = Request(Path(), check, Options(**options), run_as=54321, on_runner=True)
    workflow = parsed(job(f"[{steps}, {{name: Test, run: pytest}}, run: sudo reboot]"), FILES)
    plan = WorkflowPlan(workflow, check, request.options, handlers.offer)
    return Limitations(JobResources(request), plan, plan.job())


@pytest.mark.parametrize(
    ("step", "need"),
    [
        ("run: docker compose up -d", "uses Docker"),
        ("run: make up", "uses Docker, in `docker compose up -d`"),
        ("run: sudo systemctl start mysql", "needs root"),
        ("run: sudo mv a /usr/lib", "needs root"),
        ("run: sudo tar -xf a --directory=/opt", "needs root"),
        ("uses: shivammathur/setup-php@v2, with: {php-version: '7.4'}", "PHP 7.4"),
        ("""run: 'if [ "$RUNNER_OS" = Linux ]; then sudo mount a; else brew install a; fi'""", "needs root"),
        ("""run: 'if [ "${{ runner.os }}" = macOS ]; then :; else sudo mount a; fi'""", "needs root"),
        ("run: 'case $RUNNER_OS in macOS) : ;; *) sudo mount a ;; esac'", "needs root"),
        ("run: sudo apt-get install -y g++-9", "g++-9"),
        ("run: make app, env: {CC: clang-14}", "clang-14"),
        ("run: sh db.sh, env: {PG: 14}", "needs root"),
        ("run: ./do.sh up", "uses Docker"),
        ("run: swift build", "the runner's own `swift`"),
        ("uses: helm/kind-action@v1", "uses Docker"),
        ("uses: google/clusterfuzzlite/actions/build_fuzzers@v1", "uses Docker"),
        ("uses: ruby/setup-ruby@v1, with: {ruby-version: jruby-9.4}", "Ruby jruby-9.4"),
    ],
)
def test_a_step_that_is_sure_to_need_the_host_is_refused_with_the_line_to_change(step, need):
    steps = f"{{name: Prepare, {step}}}"
    refusal = in_container(steps).refusal()
    assert ("`Prepare`" in refusal.cause, need in refusal.cause) == (True, True)
    assert "add `/host`" in refusal.next_steps[0]
    assert need in next(line for line in dry_run_lines(in_container(steps)) if line.startswith("Unsupported"))
    assert in_container(steps, skip_step=("Prepare",)).refusal() is None


@pytest.mark.parametrize(
    ("steps", "warned"),
    [
        ("run: sudo apt-get install -y a", False),
        ("run: sudo timeout -k 5 10m apt-get install -y a", False),
        ("uses: dtolnay/rust-toolchain@nightly", False),
        ("uses: erlef/setup-beam@v1", False),
        ("run: dotnet restore", False),
        ("run: sudo tar -xf /tmp/a && sudo mv a /usr/local/bin/ && sudo locale-gen de_DE", False),
        ("{run: docker pull a, if: runner.os == 'macOS'}", False),
        ("{uses: shivammathur/setup-php@v2, with: {php-version: '8.2'}}", True),
        ("run: sudo sysctl -w a=1 || true", True),
        ("{run: docker pull a, continue-on-error: true}", True),
        ("""run: 'if [ "$RUNNER_OS" != Linux ]; then sudo mount a; fi'""", False),
        ("""run: 'if [ "$RUNNER_OS" = Linux ]; then sudo mount a; fi || true'""", True),
        ('run: "if [ -e a ]; then exit 0; fi\\nsudo mount a"', True),
        ("run: make app", False),
        ("run: sudo apt-get install -y gcc-13 && CC=gcc-13 make app", False),
        ("run: make mac", False),
        ("run: npm run db", True),
        ("run: sh maybe.sh", True),
        ("run: sh quiet.sh", True),
        ("{run: sh db.sh, env: {PG: none}}", False),
        ("{run: PG=none sh db.sh, env: {PG: 14}}", False),
        ("{run: PG=$A sh db.sh, env: {PG: 14}}", True),
        ("run: ./do.sh unit", False),
        ("run: ./do.sh $WHAT", False),
        ("""run: 'if [ -n "$MAC" ]; then brew install a; fi'""", True),
        ("run: pip install awscli, run: aws --endpoint-url http://localhost:1 s3 ls", False),
        ("run: sudo rm -rf $ANDROID_HOME", False),
        ("{run: Get-Date, shell: pwsh}", False),
    ],
)
def test_a_step_that_may_do_without_the_host_runs(steps, warned):
    limitations = in_container(steps)
    assert limitations.refusal() is None
    assert ("host action" in "".join(dry_run_lines(limitations))) is warned


@pytest.mark.parametrize(
    ("steps", "refused"),
    [
        (f"run: '{CROSS}'", True),
        (f"{{run: '{CROSS}', if: runner.os == 'macOS'}}", False),
        (f"{{run: '{CROSS}', if: hashFiles('a')}}", False),
        (f"run: 'if [ -e a ]; then {CROSS}; fi'", False),
        (f"run: '{CROSS}', run: 'test -e a || echo TOOL=cargo >> $GITHUB_ENV'", False),
    ],
)
def test_a_program_in_a_variable_counts_when_an_earlier_step_is_sure_to_set_it(steps, refused):
    refusal = in_container(f"{steps}, run: $TOOL build").refusal()
    assert bool(refusal and "uses Docker, in `cross build`" in refusal.cause) is refused


def test_a_pull_requests_variable_is_warned_of_unless_it_has_a_value():
    def warns(script, **options):
        return "reads `GITHUB_BASE_REF`" in "".join(
            dry_run_lines(in_container(f"run: '{script}'", **options))
        )

    assert warns("git diff origin/${GITHUB_BASE_REF}")
    assert not warns("git diff origin/${GITHUB_BASE_REF:-main}")
    assert not warns("git diff origin/$GITHUB_BASE_REF", env={"GITHUB_BASE_REF": "main"})


def test_a_step_is_warned_of_once_for_each_kind_of_need():
    assert "".join(dry_run_lines(in_container("run: sh db.sh"))).count("needs root") == 1


def test_the_labels_of_a_case_are_no_programs():
    script = r'"case $A in\n  acme-one)\n    acme-two ;;\nesac"'
    text = "".join(dry_run_lines(in_container(f"run: {script}")))
    assert ("`acme-one`" in text, "`acme-two`" in text) == (False, True)
