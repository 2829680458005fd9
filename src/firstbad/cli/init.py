"""`firstbad init`: reads this repository's workflows, and writes the one that bisects them."""

import argparse
import codecs
import difflib
from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial
from pathlib import Path

from firstbad.cli import init_workflow
from firstbad.errors import FirstbadError
from firstbad.git.repo import Repo
from firstbad.replay.discovery import TestJob, test_jobs
from firstbad.report.safe import printable
from firstbad.workflow.syntax.document import MAX_BYTES
from firstbad.workflow.syntax.model import Workflow, load_workflow, workflow_paths

TARGET = ".github/workflows/bisect.yml"


@dataclass(frozen=True)
class Tested:
    workflow: Workflow
    jobs: Sequence[TestJob]

    @property
    def is_watched(self) -> bool:
        """Whether it can turn a branch red."""
        triggers = self.workflow.triggers
        filters = {name.removesuffix("-ignore") for name in triggers.get("push", ())}
        return "schedule" in triggers or (
            "push" in triggers and ("branches" in filters or "tags" not in filters)
        )


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--action",
        choices=("container", "host"),
        help="Which action to use. Default: the one that your jobs need.",
    )
    parser.add_argument("--force", action="store_true", help="Write the workflow, even over your edits.")
    parser.add_argument("--dry-run", action="store_true", help="Print the workflow and write nothing.")
    parser.add_argument(
        "--agent",
        metavar="NAME",
        help="Instead, add the hooks and the skill to claude, codex, gemini or cursor.",
    )
    parser.add_argument("--remove", action="store_true", help="With --agent, take them out again.")


def main(args: argparse.Namespace) -> int:
    if args.agent is not None:
        if args.action or args.force or args.dry_run:
            raise FirstbadError("`--agent` goes only with `--remove`.", "Leave out the other options.")
        from firstbad.cli import agents

        return agents.install(Path.cwd(), args.agent, args.remove)
    if args.remove:
        raise FirstbadError(
            "`--remove` needs `--agent NAME`.", f"To stop bisecting on GitHub, delete {TARGET}."
        )

    root = Repo(Path.cwd()).root
    if root is None:
        raise FirstbadError("There is no working tree here.", "Run `firstbad init` in a checkout.")
    tested, bisectors = _survey(root)
    if not tested:
        raise FirstbadError(
            "No workflow in .github/workflows has steps of its own that test, check or build anything.",
            "A job that only calls another repository's workflow or action cannot be replayed: paste the "
            "workflow from firstbad's README, and give the action a `command`.",
            "Or bisect from here with `firstbad run -- COMMAND`.",
        )
    for each in tested:
        _show(each)
    runner, action = _choose(tested, args.action)
    watched = list(dict.fromkeys(each.workflow.name for each in tested if each.is_watched))
    text = init_workflow.render(watched, runner, action)
    if args.dry_run:
        _say(f"\n{text}")
        return 0
    if bisectors and not args.force:
        _say(
            f"{bisectors[0]} already runs firstbad, so nothing was written. Add --force for a second workflow."
        )
        return 1
    return _write(root / TARGET, text, args.force)


def _survey(root: Path) -> tuple[list[Tested], list[str]]:
    """The workflows that test something, and the paths of others than ours that bisect red runs."""
    tested, bisectors = [], []
    files = (path.relative_to(root).as_posix() for path in root.glob(".github/workflows/*") if path.is_file())
    for path in workflow_paths(files):
        try:
            workflow = load_workflow(path, partial(_read, root))
            if "workflow_run" in workflow.triggers and _runs_firstbad(workflow):
                bisectors += [path] if path != TARGET else []
            elif set(workflow.triggers) != {"workflow_call"} and (jobs := test_jobs(workflow)):
                tested.append(Tested(workflow, jobs))
        except FirstbadError as error:
            _say(f"Passed over {path}: {error.cause}\n")
    return tested, bisectors


def _read(root: Path, path: str) -> bytes | None:
    try:
        with (root / path).open("rb") as file:
            return file.read(MAX_BYTES + 1)  # Enough for the parser to refuse it.
    except (FileNotFoundError, NotADirectoryError, IsADirectoryError):
        return None
    except OSError as error:
        raise FirstbadError(f"{path} cannot be read: {error.strerror}.", "Check its permissions.") from None


def _runs_firstbad(workflow: Workflow) -> bool:
    jobs = workflow.jobs.values()
    used = [job.uses for job in jobs] + [step.uses for job in jobs for step in job.steps]
    return any(name.lower().partition("@")[0].split("/")[1:2] == ["firstbad"] for name in used)


def _show(tested: Tested) -> None:
    when = (
        "when it goes red, and on request"
        if tested.is_watched
        else "on request only: no push to a branch runs it"
    )
    _say(f"{tested.workflow.name} ({tested.workflow.path}) is bisected {when}.")
    for job in tested.jobs:
        _say(f"  Job {job.key}:")
        for line in job.plan:
            _say(f"    {line}")
    _say("")


def _choose(tested: Sequence[Tested], wanted: str | None) -> tuple[Sequence[str], str]:
    """The labels of the runner, and the action to run on it."""
    jobs = [job for each in tested if each.is_watched for job in each.jobs]
    jobs = jobs or [job for each in tested for job in each.jobs]
    jobs = [job for job in jobs if job.tests] or jobs
    jobs = [job for job in jobs if job.system == "Linux"] or jobs
    needy = next((job for job in jobs if job.needs_host), None)
    if wanted == "container" or not (wanted or needy):
        _say("Chose the container action, which runs tested code as a user with no access to the runner.")
        return ("ubuntu-latest",), init_workflow.CONTAINER_ACTION
    _say(
        f"Chose the host action for job {needy.key}: {needy.needs_host}."
        if needy
        else "Chose the host action."
    )
    labels = (needy or jobs[0]).runs_on
    known = labels and not any("${{" in label or not label for label in labels)
    return labels if known else ("ubuntu-latest",), init_workflow.HOST_ACTION


def _write(path: Path, text: str, force: bool) -> int:
    try:
        old = _as_saved(path.read_bytes()) if path.exists() else None
        if old == text:
            _say(f"{TARGET} is up to date.")
            return 0
        if old is not None and not force and not init_workflow.is_unedited(old):
            _say(f"{TARGET} has edits of yours, so it is left alone. With --force it would change like this:")
            _say("".join(difflib.unified_diff(old.splitlines(True), text.splitlines(True), "yours", "ours")))
            return 1
        _replace(path, text)
    except OSError as error:
        raise FirstbadError(
            f"{TARGET} cannot be written: {error.strerror}.", "Mend that and run again."
        ) from None
    _say(f"Wrote {TARGET}. It takes effect once it is on the default branch.")
    return 0


def _replace(path: Path, text: str) -> None:
    draft = path.with_suffix(".draft")
    try:
        draft.write_bytes(text.encode())
        draft.replace(path)
    finally:
        draft.unlink(missing_ok=True)


def _as_saved(content: bytes) -> str:
    """An editor's or git's change of encoding or line ends is no edit."""
    encoding = "utf-16" if content.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)) else "utf-8-sig"
    return content.decode(encoding, errors="replace").replace("\r\n", "\n")


def _say(text: str) -> None:
    print(printable(text))
