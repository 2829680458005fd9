import pytest

from firstbad.errors import FirstbadError
from firstbad.replay.handlers import offer
from firstbad.request import Options, WorkflowCheck
from firstbad.workflow.plan.workflow_plan import WorkflowPlan
from tests.support.workflows import CI, composite, jobs, parsed

WORKFLOW = jobs("""
    build:
      runs-on: ubuntu-latest
      steps: [{name: Sign, run: ./sign}, {name: Warm up, run: ./first}, {uses: actions/upload-artifact@v4}]
    test:
      needs: build
      runs-on: ubuntu-latest
      steps:
        - {uses: actions/download-artifact@v4}
        - {name: Connect, id: vpn, run: ./vpn}
        - {name: Warm up, run: ./one}
        - {name: Warm up, run: ./two}
        - {name: Tools, uses: ./tools}
        - {name: Unit, run: pytest}
    """)
FILES = {"tools/action.yml": composite("[{name: Log in, run: ./login, shell: sh}, {run: ./get, shell: sh}]")}
ALL = {"./sign", "./first", "./vpn", "./one", "./two", "./login", "./get", "pytest"}


def plan(*names, step=None):
    return WorkflowPlan(
        parsed(WORKFLOW, FILES), WorkflowCheck(CI, "test", step=step), Options(skip_step=names), offer
    )


def scripts(plan, job):
    return {step.script for each in plan.with_earlier_jobs(job) for step in each.steps if step.script}


@pytest.mark.parametrize(
    ("names", "left_out"),
    [
        (["vpn"], {"./vpn"}),
        (["connect", "Tools"], {"./vpn", "./login", "./get"}),
        (["Warm up"], {"./one", "./two"}),
        (["Warm up (2)"], {"./two"}),
        (["Tools › Log in"], {"./login"}),
        (["Sign"], {"./sign"}),
    ],
)
def test_a_name_or_an_id_takes_out_its_steps_and_no_others(names, left_out):
    made = plan(*names)
    assert ALL - scripts(made, made.job()) == left_out


@pytest.mark.parametrize(
    ("name", "step", "message"),
    [
        ("Conect", None, "no step `Conect`.*`Connect`"),
        ("", None, "no step ``"),
        ("Tools › Log out", None, "no step `Tools › Log out`"),
        ("unit", "Unit", "the step whose failure is to be bisected"),
        ("Tools", "Tools › Log in", "the step whose failure is to be bisected"),
        ("Unit", None, "the step whose failure is to be bisected"),
    ],
)
def test_a_wrong_name_and_the_hunted_step_are_errors(name, step, message):
    with pytest.raises(FirstbadError, match=message):
        plan(name, step=step)


def test_the_step_stays_out_where_a_commit_names_it_otherwise():
    older = parsed(WORKFLOW.replace("name: Connect, id: vpn", "name: Dial"), FILES)
    assert ALL - scripts(*plan("Connect").in_version(older, "Unit")) == {"./vpn"}
