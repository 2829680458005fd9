"""Why a commit did not get the tools that its job asks for."""

import re
from enum import Enum

from firstbad.errors import Cause, Untestable

_ERROR = re.compile(r"\W*(?:ERR_[A-Z]|ERROR: )")


class Unobtainable(Untestable):
    """The job's own runner would have had it."""


class ToolProblem(Enum):
    NOT_A_RANGE = "{0!r} is not a version of {1} that firstbad can provide"
    NOT_AN_NPM_VERSION = "{0!r} is not a version of {1}"
    NOT_A_TOOL = "{0!r} is not the name of a tool"
    NOT_A_RUST_TOOLCHAIN = "{0!r} is not the name of a Rust toolchain"
    UNKNOWN_RUNTIME = "the runtime {0!r} cannot be provided"
    NOT_ARGUMENTS = "the input {0!r} cannot be split into arguments: {1}"
    NOT_YAML = "the input that asks for `{0} install` is not valid YAML"

    FILE_MISSING = "the version file `{0}` does not exist at this commit"
    FILE_OUTSIDE = "`{0}` lies outside the workspace"
    FILE_TOO_LARGE = "`{0}` is over the limit of {1:,} bytes for a version file"
    FILE_UNREADABLE = "`{0}` cannot be read: {1}"
    FILE_INVALID = "`{0}` cannot be read for the version of {1}: {2}"

    NOT_FOUND = "{0} {1} is neither on this machine nor on conda-forge"
    NOT_AS_IN_CI = "CI used {0} {1}, and no release of that series is on this machine or on conda-forge"
    ONLY_ON_RUNNER = "it needs `{0}`, which GitHub's runners have and firstbad cannot install here"
    WENT_WITHOUT = "it asks for {0}, which firstbad cannot provide here"
    NEEDS_ROOT = "a command under `sudo` failed, and tested code has no root here"
    NOT_WRITABLE = "it writes to `{0}`, which tested code may do only on the runner itself"
    SUDO_REFUSED = "it runs `sudo`, which needs `--allow-sudo`"
    LOOKUP_TIMED_OUT = "time ran out while looking for {0}"
    DOES_NOT_START = "{0} {1} from conda-forge does not start on this machine"
    PYTHON_NOT_PRIVATE = "a copy of Python would still install into {0}"
    NO_PACKAGE = "conda-forge has no {0} for this machine"
    NEEDS_RUSTUP = "Rust {0} comes only through rustup, which is not here or could not download it"
    NO_RUST_TARGET = "conda-forge has no Rust {0} for {1}"

    def reason(self, *values: object) -> Untestable:
        return Untestable(self.value.format(*values), Cause.TOOLCHAIN)

    def unobtainable(self, *values: object) -> Unobtainable:
        return Unobtainable(self.value.format(*values), Cause.TOOLCHAIN)


class SetupTask(Enum):
    RUN = "{0} failed"
    START = "starting {0} failed"
    INSTALL = "installing {0} failed"
    INSTALL_FROM_CONDA = "`{0}` could not be installed from conda-forge"
    MAKE_VENV = "making an environment for {0} failed"
    BUILD = "building the package failed"
    CHOOSE_RUST = "choosing Rust {0} failed"
    CREATE_CONDA_ENV = "creating the conda environment failed"
    WRITE_PROFILE = "writing the login shell's profile failed"

    def failed(self, subject: str, code: int | None, output: str) -> Untestable:
        """`code` is None after a timeout."""
        lines = output.strip().splitlines() or [f"exit code {code}"]
        errors = [line for line in lines[-40:] if _ERROR.match(line)]  # Advice often follows the cause.
        why = "it ran out of time" if code is None else (errors or lines)[-1].strip()[:200]
        return Untestable(f"{self.value.format(subject)}: {why}", Cause.TOOLCHAIN)
