"""The predicate: the check as a script of its own, which `git bisect run` accepts."""

import hashlib
import json
import shlex
import sys
from collections.abc import Iterator
from dataclasses import asdict
from pathlib import Path

from firstbad.folders import write_atomically
from firstbad.judges.exit_code import CANNOT_TEST, COMMAND_MISSING, by_exit_code
from firstbad.judges.settings import ByPicture, ByTests, JudgeSettings
from firstbad.model import Failure, Outcome
from firstbad.predicate import one_run, shell_text
from firstbad.predicate.packing import pack
from firstbad.predicate.repeats import Repeats
from firstbad.replay.publishing import PUBLISHING_CHECK
from firstbad.report.messages import drift, fixes
from firstbad.report.messages import runs as messages
from firstbad.request import CommandCheck, Options, Request
from firstbad.sandbox.command import USE_ENVIRONMENT
from firstbad.sandbox.interfaces import Executor
from firstbad.sandbox.overlay import Overlay
from firstbad.sandbox.shell import portable_line

FILE_NAME = "predicate.sh"
_TIMED_OUT = 124  # What `timeout` exits with.


def write(
    out: Path,
    request: Request,
    executor: Executor,
    overlay: Overlay,
    failure: Failure,
    settings: JudgeSettings,
    repeats: Repeats,
) -> bool:
    """False when there is no predicate: for the duration of a replayed job.

    All that it needs beside it is named by its content, since `out` may be a folder of the user's.
    """
    if request.options.wall_time and not isinstance(request.check, CommandCheck):
        return False
    if not isinstance(settings, ByTests) or failure.tests:
        one = [*_judge(out, request, failure, settings, repeats), *_one_run(request, executor, failure, True)]
    elif (
        failure.error_lines or settings.find_fix
    ):  # The judge tells failures apart, but the exit code will do.
        find, *unpack = _judge(out, request, failure, settings, repeats)
        judged = ('if [ -n "$python" ]; then', *unpack, *_one_run(request, executor, failure, True))
        plain = (
            "else",
            f"echo {shlex.quote(messages.EXIT_CODE_ONLY)} >&2",
            *_one_run(request, executor, failure, False),
        )
        one = [find, *judged, *plain, "fi"]
    else:
        one = _one_run(request, executor, failure, False)
    parts = [
        shell_text.START,
        *(_as_of(out, request.options.as_of) if request.options.as_of else ()),
        # The values may be secrets, so they are not stored.
        *(
            f'[ -n "${{{name}+set}}" ] || stop {shlex.quote(messages.set_variable(name))}'
            for name in request.options.env
        ),
        *(_publishing_check(out) if PUBLISHING_CHECK in "".join(one) else ()),
        *one,
        *(_overlay(out, overlay) if overlay.paths else ()),
        *_runs(request, repeats),
        shell_text.END,
        *_for_git_bisect(settings),
        "exit $code\n",
    ]
    write_atomically(out / FILE_NAME, "\n".join(parts).encode(errors="surrogateescape"), 0o755)
    return True


def _for_git_bisect(settings: JudgeSettings) -> Iterator[str]:
    if isinstance(settings, ByTests) and settings.find_fix:
        yield shell_text.FIX_IN_GIT_BISECT.format(
            bad=settings.ids_at, notice=shlex.quote(fixes.IN_GIT_BISECT)
        )


def _as_of(out: Path, date: str) -> Iterator[str]:
    packed = pack(Path(__file__).with_name("as_of.py"))
    archive = f"index-{hashlib.sha256(packed).hexdigest()[:12]}.zip"
    write_atomically(out / archive, packed, 0o644)
    yield shell_text.FIND_PYTHON.format(python=shlex.quote(sys.executable), imports="import sys")
    yield shell_text.AS_OF.format(
        no_python=shlex.quote(drift.NEEDS_PYTHON),
        archive=archive,
        no_archive=shlex.quote(messages.needs_beside(archive)),
        date=shlex.quote(date),
    )


def _publishing_check(out: Path) -> Iterator[str]:
    packed = pack(Path(__file__).with_name("publishing.py"))
    archive = f"publishing-{hashlib.sha256(packed).hexdigest()[:12]}.zip"
    write_atomically(out / archive, packed, 0o644)
    yield shell_text.FIND_PYTHON.format(python=shlex.quote(sys.executable), imports="import sys")
    yield shell_text.UNPACK_PUBLISHING_CHECK.format(
        archive=archive,
        no_archive=shlex.quote(messages.needs_beside(archive)),
        no_python=shlex.quote(messages.NO_PUBLISHING_CHECK),
    )


def _judge(
    out: Path, request: Request, failure: Failure, settings: JudgeSettings, repeats: Repeats
) -> Iterator[str]:
    packed = pack(Path(one_run.__file__))
    archive = f"judge-{hashlib.sha256(packed).hexdigest()[:12]}.zip"
    write_atomically(out / archive, packed, 0o644)
    given = {
        "kind": type(settings).__name__,
        "settings": asdict(settings),
        "failure": asdict(failure),
        "runs": repeats.runs,
        "secrets": list(request.options.env),
    }
    pictures = isinstance(settings, ByPicture)
    yield shell_text.FIND_PYTHON.format(
        python=shlex.quote(sys.executable),
        imports="import sys, numpy, scipy, PIL" if pictures else "import sys",  # `-P` needs Python 3.11.
    )
    yield shell_text.UNPACK_JUDGE.format(
        no_python=shlex.quote(messages.NEEDS_IMAGING if pictures else messages.NEEDS_PYTHON),
        archive=archive,
        no_archive=shlex.quote(messages.needs_beside(archive)),
        settings=shlex.quote(json.dumps(given)),
    )
    if request.line and isinstance(settings, ByTests):
        yield shell_text.RECORD_FILES
    yield f"{shell_text.JUDGE} || exit 255"


def _overlay(out: Path, overlay: Overlay) -> Iterator[str]:
    folder = f"overlay-{overlay.digest[:12]}"
    for name in overlay.paths:
        source, copy = overlay.folder / name, out / folder / name
        copy.parent.mkdir(parents=True, exist_ok=True)
        write_atomically(copy, source.read_bytes(), source.stat().st_mode & 0o777)
    missing = shlex.quote(messages.needs_beside(folder))
    yield shell_text.OVERLAY.format(paths=shlex.join(overlay.paths), folder=folder, no_folder=missing)


def _one_run(request: Request, executor: Executor, failure: Failure, judged: bool) -> list[str]:
    options = request.options
    test = _limited(executor.script(shell_text.JUDGE if judged else ""), options)
    # A reset may undo the set-up, so then both come before every run, as in the search.
    before = _preparation(request) if options.reset else []
    return ["\none_run() (", *before, test, _verdict(failure, judged, options.timeout is not None), ")"]


def _runs(request: Request, repeats: Repeats) -> list[str]:
    once = [] if request.options.reset else _preparation(request)
    # The first run compiles Python's libraries anew, which no run of the search did.
    if request.options.wall_time:
        once.append("one_run >/dev/null 2>&1")
    loop = shell_text.REPEAT.format(runs=repeats.runs, allowed=repeats.allowed_failures)
    return ["\n(", *once, "one_run" if repeats == Repeats() else loop, ")"]


def _preparation(request: Request) -> list[str]:
    options = request.options
    scripts = [portable_line(options.reset)] if options.reset else []
    if options.setup and isinstance(request.check, CommandCheck):  # A job's script has its own.
        scripts.append(f"{USE_ENVIRONMENT}\n{portable_line(options.setup)}")
    return [f"{_limited(script, options)} || exit 125" for script in scripts]


def _limited(script: str, options: Options) -> str:
    if options.timeout is None:
        return f"(\n{script}\n)"
    return f"$(command -v timeout >/dev/null && echo timeout {options.timeout:g}) sh -c {shlex.quote(script)}"


def _verdict(failure: Failure, judged: bool, limited: bool) -> str:
    if judged:
        return shell_text.JUDGE_VERDICT.format(
            timed_out=one_run.EXIT_CODES[by_exit_code(None, failure).outcome]
        )
    special: dict[int, int | None] = {code: code for code in (CANNOT_TEST, *COMMAND_MISSING)}
    special |= {_TIMED_OUT: None} if limited else {}
    skips = (str(code) for code in special if by_exit_code(special[code], failure).outcome is Outcome.SKIP)
    return shell_text.EXIT_CODE_VERDICT.format(untestable=" | ".join(skips))
