"""What a user hears before a search starts: the dry run's warnings, and the refusals."""

import re
import subprocess

import pytest

from firstbad.cli.main import main
from firstbad.hunt.dry_run import plan_lines
from firstbad.hunt.engine import hunt
from firstbad.hunt.runs.key import Conditions
from firstbad.model import Status
from firstbad.request import Options, Request, WorkflowCheck
from tests.support.workflows import CI, composite, javascript, job, jobs


def request(history, step=None, **options):
    return Request(history.path, WorkflowCheck(CI, step=step), Options(confirm=1, no_explain=True, **options))


def warnings(history, **options):
    return [line for line in plan_lines(request(history, **options)) if line.startswith("Warning")]


def test_the_dry_run_warns_of_what_a_run_would_trip_on(history):
    steps = """
        - {name: Ask, run: ./ask, env: {GH_TOKEN: "${{ github.token }}", KEY: "${{ secrets.KEY }}"}}
        - {name: Convert, run: "if true; then acme-convert a | sort; fi"}
        - {name: Mount, run: make mount}
        - {name: Deploy fixtures, run: ./go}
        - {name: Upload the site, uses: ./send}
        - {name: Image, run: docker push a/b}
        - {name: Diff, run: 'git diff ${{ github.event.pull_request.base.sha }}'}
        - {name: Test, run: ./suite && npx coveralls}
        """
    history.commit({"send/action.yml": composite("- {run: ./go, shell: sh}")})
    history.commit(
        {CI: job(steps, "services: {db: {image: postgres}}"), "Makefile": "mount:\n\tsudo mount a\n"}
    )
    said = "\n".join(warnings(history))
    wanted = (
        "Step `Ask` reads `github.token`, which is empty",
        "The secret KEY is read by step `Ask`",
        "Step `Convert` calls `acme-convert`",
        "Step `Mount` runs `sudo` in Makefile",
        "Step `Deploy fixtures` will run",
        "Step `Upload the site` will run",
        "Step `Image` was passed over",
        "Step `Diff` reads `github.event.pull_request`",
        "Step `Test` also runs `coveralls`",
        "needs Docker for `services`",
    )
    assert [words for words in wanted if words not in said] == []
    left = "\n".join(
        warnings(history, skip_step=("Convert", "Image"), env={"KEY": "1234", "GITHUB_TOKEN": "5678"})
    )
    assert [name for name in ("Ask", "Convert", "Image", "Mount") if f"`{name}`" in left] == ["Mount"]


def test_a_job_that_installs_what_it_calls_gets_no_warning(history):
    steps = """
        - uses: actions/checkout@v4
        - run: pip install acme-convert
        - run: "say() { echo $1; }; say hi; ALL=(a acme-b); acme-convert a"
        - run: pip install -r requirements.txt
        - {name: Test, run: acme-suite}
        """
    history.commit({CI: job(steps)})
    assert warnings(history) == []


@pytest.mark.parametrize(
    ("script", "words"),
    [
        ("make docker-push", "publishes with `make docker-push`"),
        ("helm upgrade --install a b", "publishes with `helm upgrade"),
        ("./do", "`--step NAME`: `Only`"),
    ],
)
def test_a_job_with_no_known_check_runs_nothing(history, tmp_path, script, words):
    good = history.commit({CI: job(f"- {{name: Only, run: touch {tmp_path}/ran; {script}}}")})
    history.commit()
    result = hunt(request(history, good=good))
    assert (result.status, (tmp_path / "ran").exists()) == (Status.UNSUPPORTED, False)
    assert words in " ".join((result.summary, *result.next_steps))


def test_a_skipped_step_runs_nowhere_and_no_step_is_refused_for_its_name(history, tmp_path):
    steps = f"""
        - {{name: Connect, id: vpn, run: touch {tmp_path}/ran; exit 1}}
        - {{name: Publish the fixtures, run: sh fixtures, if: steps.vpn.outcome == 'skipped'}}
        - {{name: Release notes parser, run: sh parse}}
        """
    first = {CI: job(steps), "fixtures": "touch made", "parse": "test -e made && test ! -e broken"}
    commits = history.line(2, {0: first, 2: {"broken": ""}})
    asked = request(history, "Release notes parser", good=commits[0], skip_step=("vpn",))
    result = hunt(asked)
    assert result.culprit.sha == commits[2]
    assert "--skip-step vpn" in result.reproduce
    assert subprocess.run([result.predicate], cwd=history.path, capture_output=True).returncode == 1
    assert not (tmp_path / "ran").exists()
    assert Conditions.of(asked, "") != Conditions.of(request(history, "Release notes parser"), "")


def test_only_a_job_has_steps_to_skip(capsys):
    assert main(["run", "--skip-step", "Lint", "--", "true"]) == 2
    assert "--workflow" in capsys.readouterr().err


def test_a_composite_action_that_publishes_is_refused_as_the_test(history):
    action = composite("[{run: npm publish, shell: sh}, {run: ./tell, shell: sh}]")
    history.commit({CI: job("- {name: Finish, uses: ./finish}"), "finish/action.yml": action})
    assert "Unsupported: Step `Finish › Run npm publish`" in "\n".join(plan_lines(request(history, "Finish")))


def test_an_action_that_needs_root_gets_a_warning_or_its_stand_in_on_ones_own_machine(history, publish):
    for name in ("haskell-actions/setup@v2", "shivammathur/setup-php@v2"):
        publish(name, javascript(""))
    history.commit(
        {CI: job("[uses: haskell-actions/setup@v2, uses: shivammathur/setup-php@v2, run: phpunit]")}
    )
    without, allowed = ("\n".join(plan_lines(request(history, allow_sudo=root))) for root in (False, True))
    assert "`haskell-actions/setup` needs root" in without
    assert "provided     Run shivammathur" in without
    assert ("Warning" in allowed, "replayed     Run shivammathur" in allowed) == (False, True)


def test_the_dry_run_warns_of_steps_that_count_on_a_new_machine_or_send_a_report(history):
    steps = """
        - {name: Folder, run: "sudo mkdir /data"}
        - {name: Sound, run: "sudo gpg --dearmor -o /a; sudo mkdir -p /b; docker run --rm --name a b"}
        - {name: Database, run: "$ENGINE run -d -p 5432:5432 postgres"}
        - {name: Package, run: tox, env: {TOXENV: "${{ 'package' }}"}}
        - {name: Script, run: yarn run cover}
        - {name: Test, run: tox}
        """
    tox = "[testenv]\ncommands =\n  pytest\n  - {envpython} -m coveralls\n[testenv:package]\ncommands = true"
    history.commit()
    history.commit(
        {
            CI: job(steps, "env: {ENGINE: docker}"),
            "tox.ini": tox,
            "package.json": '{"scripts": {"cover": "coveralls"}}',
        }
    )
    said = "\n".join(warnings(history, allow_sudo=True))
    assert re.findall(r"`(\w+)` may work only once", said) == ["Folder", "Database"]
    assert re.findall(r"`(\w+)` also runs `coveralls`", said) == ["Script"]
    assert "only once" not in "\n".join(warnings(history, allow_sudo=True, reset="./tidy"))


@pytest.mark.parametrize(("given", "is_missed"), [("{}", False), ("inherit", True), ("{key: x}", True)])
def test_a_secret_that_the_caller_does_not_pass_is_not_missed(history, given, is_missed):
    called = job("- {run: make test, env: {KEY: '${{ secrets.KEY }}'}}").replace("push", "workflow_call")
    caller = jobs(f"test: {{uses: ./.github/workflows/called.yml, secrets: {given}}}")
    history.commit()
    history.commit({CI: caller, ".github/workflows/called.yml": called})
    assert any("secret KEY" in line for line in warnings(history)) == is_missed
