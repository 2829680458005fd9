"""How checkpoints and their files are named for people. Agent hooks import this: keep it light."""

from collections.abc import Iterable, Mapping, Sequence

from firstbad.errors import FirstbadError

MAX_LABEL = 2000
SHOWN_PATHS = 10

# Labels, for changes that have no prompt.
FIRST = "the files when recording began"
BETWEEN_TURNS = "edits between turns"
UNLABELLED = "unlabelled edits"
NO_PROMPT = "a turn whose prompt was not recorded"
INTERRUPTED_REWIND = "a rewind that was interrupted"
REWIND = "rewind to checkpoint {}"
TAKE_BACK = "taking back checkpoint {}"
UNDO = "undoing a rewind, back to checkpoint {}"

# Why a checkpoint leaves a path out, or a rewind leaves it alone.
UNREADABLE = "not readable"
TOO_LARGE = "larger than {:,} bytes"
NESTED_REPOSITORY = "a nested repository"
SUBMODULE = "a submodule"
SUBMODULE_COMMIT_ONLY = "a submodule: only its commit is recorded"
OUTSIDE_SPARSE_CHECKOUT = "outside the sparse checkout"
IGNORED = "ignored at checkpoint {}"
IN_THE_WAY = "a file that no checkpoint holds is in the way"


def hook_usage(agents: Iterable[str]) -> str:
    return f"usage: firstbad hook {{{','.join(agents)}}} < EVENT.json\n`firstbad init --agent NAME` sets this up."


def not_recorded(error: BaseException) -> str:
    cause = str(error) if isinstance(error, FirstbadError) else repr(error)
    return f"firstbad: no checkpoint was recorded. {cause}"


def clean_label(text: str) -> str:
    """Text that is safe to print: no control characters or lone surrogates, and not too long."""
    text = text.strip().replace("\r\n", "\n")
    if len(text) > MAX_LABEL:
        text = text[: MAX_LABEL - 1] + "…"
    return "".join(
        " " if _is_control(letter) else letter for letter in text.encode(errors="replace").decode()
    )


def one_line(text: str, width: int = 72) -> str:
    line = " ".join(text.split())
    return line if len(line) <= width else line[: width - 1].rstrip() + "…"


def _is_control(letter: str) -> bool:
    return (letter < " " and letter != "\n") or "\x7f" <= letter <= "\x9f"


def full_label(label: str, rivals: Sequence[str]) -> str:
    """With every prompt that may have made the change."""
    return "".join([label, *(f" (or, at the same time: {rival})" for rival in rivals)])


def headline(label: str, uncertain: bool) -> str:
    return one_line(label) + (" (uncertain)" if uncertain else "")


def path_lines(reasons: Mapping[str, str]) -> list[str]:
    lines = [f"{one_line(clean_label(path), 200)} ({reason})" for path, reason in reasons.items()]
    hidden = len(lines) - SHOWN_PATHS
    return [*lines[:SHOWN_PATHS], f"and {hidden:,} more"] if hidden > 1 else lines


def path_section(title: str, reasons: Mapping[str, str]) -> str:
    """Lines to append to a message; empty when there are no paths."""
    return "\n  ".join([f"\n{title}:", *path_lines(reasons)]) if reasons else ""
