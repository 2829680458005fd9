"""The two actions, the examples and the reusable workflows agree with the program and with each other."""

import re
import shlex
import tomllib
from dataclasses import fields
from pathlib import Path

import pytest
import yaml
from packaging.requirements import Requirement

from firstbad.action.inputs import Inputs
from firstbad.options import OPTIONS

ROOT = Path(__file__).parents[1]
CONTRACT_INPUTS = {"token", "workflow", "job", "label", "branches", "command", "phase"}
CONTRACT_OUTPUTS = {"status", "culprit", "parent", "result", "comment-url"}
REUSABLE = [".github/workflows/bisect.yml", ".github/workflows/fan-out.yml"]
EXAMPLES = sorted(f"examples/{path.name}" for path in (ROOT / "examples").glob("*.yml"))


def load(path):
    return yaml.load((ROOT / path).read_text(encoding="utf-8"), yaml.BaseLoader)


def firstbad_steps(job):
    return [step for step in job.get("steps", ()) if step.get("uses", "").startswith(("firstbad/", "$/"))]


CONTAINER, HOST = load("action.yml"), load("host/action.yml")


def test_every_option_of_run_is_an_input_and_none_is_required():
    read = {field.name for field in fields(Inputs)} - {"options"} | {option.name for option in OPTIONS}
    assert set(CONTAINER["inputs"]) == read >= CONTRACT_INPUTS
    assert set(CONTAINER["outputs"]) >= CONTRACT_OUTPUTS
    assert not any("required" in spec for spec in CONTAINER["inputs"].values())


def test_both_actions_have_the_same_inputs_and_outputs():
    assert HOST["inputs"] == CONTAINER["inputs"]
    assert list(HOST["outputs"]) == list(CONTAINER["outputs"])
    for name, spec in HOST["outputs"].items():
        assert spec["description"] == CONTAINER["outputs"][name]["description"]
        assert spec["value"].startswith(f"${{{{ steps.firstbad.outputs.{name} ")


def test_the_host_action_passes_every_input_on():
    env = HOST["runs"]["steps"][-1]["env"]
    assert {name: value for name, value in env.items() if name.startswith("INPUT_")} == {
        f"INPUT_{name.upper().replace('-', '_')}": f"${{{{ inputs.{name} }}}}" for name in HOST["inputs"]
    }


def test_the_image_starts_as_root_with_no_shell_and_an_isolated_python():
    lines = (ROOT / "Dockerfile").read_text().splitlines()
    assert not [line for line in lines if line.startswith(("USER", "WORKDIR"))]
    [entry] = [line for line in lines if line.startswith("ENTRYPOINT [")]
    assert shlex.split(re.sub(r"[][,]", " ", entry))[-4:] == ["-I", "-m", "firstbad", "action"]


@pytest.mark.parametrize("path", EXAMPLES + REUSABLE)
def test_workflows_use_inputs_that_exist_and_grant_nothing_by_default(path):
    workflow = load(path)
    assert workflow["permissions"] == {}
    for job in workflow["jobs"].values():
        for step in firstbad_steps(job):
            assert set(step.get("with", ())) <= set(CONTAINER["inputs"])
        if called := re.search(r"\.github/workflows/[\w-]+\.yml", job.get("uses", "")):
            assert set(job.get("with", ())) <= set(load(called[0])["on"]["workflow_call"]["inputs"])


@pytest.mark.parametrize("path", REUSABLE)
def test_jobs_that_run_tested_code_cannot_write_and_no_job_has_secrets(path):
    text = (ROOT / path).read_text()
    assert not re.search(r"secrets(:|\.\w)", text)
    for job in load(path)["jobs"].values():
        phases = [step["with"]["phase"] for step in firstbad_steps(job)]
        if phases in (["plan"], ["report"]):  # The plan job acknowledges a request.
            assert (job["permissions"]["issues"], job["permissions"]["pull-requests"]) == ("write", "write")
        else:
            assert job["permissions"] == {"contents": "read"}


@pytest.mark.parametrize(
    "path", [*ROOT.glob(".github/workflows/*"), *ROOT.glob("*/action.yml")], ids=lambda path: path.name
)
def test_our_own_workflows_use_this_repository_or_a_commit(path):
    used = re.findall(r"uses: (\S+)", path.read_text())
    assert [name for name in used if not re.fullmatch(r"[$.]/\w*|[\w/-]+@[0-9a-f]{40}", name)] == []


@pytest.mark.parametrize("path", EXAMPLES)
def test_examples_keep_the_files_that_the_comment_names(path):
    for job in load(path)["jobs"].values():
        if any("/triage@" not in step["uses"] for step in firstbad_steps(job)):
            assert job["steps"][-1]["uses"].startswith("actions/upload-artifact@")
            assert job["steps"][-1]["with"]["path"] == "${{ steps.firstbad.outputs.out }}"


@pytest.mark.parametrize("path", REUSABLE)
def test_every_input_of_a_reusable_workflow_is_used(path):
    used = set(re.findall(r"inputs\.([\w-]+)", (ROOT / path).read_text()))
    assert used == set(load(path)["on"]["workflow_call"]["inputs"])


@pytest.mark.parametrize("system", ["linux", "darwin"])
def test_the_pins_satisfy_the_declared_dependencies(system):
    project = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]
    machine = {"sys_platform": system, "platform_machine": "x86_64"}

    def holding(lines):
        return [each for each in map(Requirement, lines) if not each.marker or each.marker.evaluate(machine)]

    pins = {
        pin.name: str(pin.specifier)[2:]
        for pin in holding((ROOT / "constraints.txt").read_text().splitlines())
    }
    for needed in holding(project["dependencies"] + project["optional-dependencies"]["image"]):
        assert pins.get(needed.name.lower(), "0") in needed.specifier, f"Run `make constraints` for {needed}."
