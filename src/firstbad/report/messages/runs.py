"""Lines about one run: in a dry run's plan, in its log, and from the predicate."""

from firstbad.model import counted, short

SAME_PICTURE = "The picture matches the baseline."
NEEDS_PYTHON = "This predicate needs Python 3.11 or later. Put it on the PATH as python3."
EXIT_CODE_ONLY = "There is no Python 3.11 or later here, so every failure counts, whatever its error."
NO_PUBLISHING_CHECK = (
    "There is no Python 3.11 or later here, so this commit's scripts are not read for publishing."
)
NEEDS_IMAGING = "This predicate needs Python 3.11 or later on the PATH, with numpy, scipy and Pillow."


def plan(setup: str, command: str) -> list[str]:
    return [*([f"Set up: {setup}"] if setup else []), f"Test: {command or 'you judge each candidate'}"]


def reusing_install(sha: str) -> str:
    return f"Reusing the install of {sha}"


def untestable(reason: object) -> str:
    return f"Untestable: {reason}"


def output_left_out(size: int) -> str:
    return f"[firstbad left out {size:,} bytes here]"


def measured(value: float, limit: float) -> str:
    return f"Measured {value:g}; the limit is {limit:g}."


def other_size(path: str, shape: tuple[int, ...], baseline: tuple[int, ...]) -> str:
    return f"{path} is {shape[1]}×{shape[0]}, and the baseline is {baseline[1]}×{baseline[0]}."


def other_pixels(path: str, pixels: int, box: tuple[int, int, int, int]) -> str:
    return f"{path} differs from the baseline in {counted(pixels, 'pixel')}, between {box[:2]} and {box[2:]}."


def set_variable(name: str) -> str:
    return f"Set {name} first."


def would_publish(command: str, file: str) -> str:
    return untestable(f"a step would publish with `{command:.80}`{file and f', in {file}'}")


def needs_beside(name: str) -> str:
    return f"This predicate needs {name} beside it."


def commit_missing(sha: str) -> str:
    return f"This clone lacks commit {short(sha)}, so a test that is new or renamed there cannot be followed."
