"""What the stand-ins for set-up actions say in the plan, the log and the report."""

from enum import StrEnum


class Gives(StrEnum):
    """For the plan, where a tool's name does not say it."""

    CACHE_MISS = "nothing: reports a cache miss"
    NOTHING = "nothing: it does not affect the test"
    PDM = "Python and PDM"
    BUILD = "a build of the package"
    PNPM_AND_RUNTIME = "pnpm and its runtime"
    VITE_PLUS = "Node and Vite+"
    GRADLE = "Gradle, if a version is named"
    NAMED_TOOLS = "the tools that it names"
    CONDA = "a conda environment"
    CORES = "the number of cores"


class ToolNote(StrEnum):
    """Each is a template for `format`."""

    STOOD_IN = "{0} {1} stood in for {2}."
    STOOD_IN_FOR_LATEST = "{0} {1} stood in for the latest release."
    INSTALLING = "Installing {0} from conda-forge"
    BUILDING = "Building {0} with cargo: {1}"
    WITHOUT_TOOL = "Going on without a tool: {0}"
    LEFT_TO_UV = "Leaving Python to uv: {0}"

    NO_RUSTUP = "firstbad: rustup is not here, so {0} cannot be installed. Use the host action."
    NO_SUDO = "firstbad: this step runs sudo on your machine. Pass --allow-sudo to let it."
    APT_LEFT_OUT = "firstbad: `apt-get {0}` is left out; the lists are fetched before an install."
    APT_ONLY_INSTALL = "firstbad: only `apt-get install` works here. Use the host action for more."
    APT_NOT_A_PACKAGE = "firstbad: {0!r} is not a package name. Use the host action to install it."
    APT_INSTALLED = "firstbad: already installed in this search."
    APT_DID_NOT_START = "firstbad: apt-get did not start: {0}"
