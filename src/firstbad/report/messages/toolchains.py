"""What the stand-ins for set-up actions say in the plan, the log and the report."""

from enum import StrEnum

USE_HOST = (
    "Use the host action: in the bisect workflow, add `/host` before the `@` of firstbad's `uses:` line."
)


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
    PIXI = "pixi and its environments"
    RUBY = "Ruby, and the bundle if it asks for that"
    PHP = "PHP, its extensions and tools"
    BEAM = "Erlang and Elixir"


class LeftOut(StrEnum):
    """What a step asks of root in vain."""

    KERNEL_SETTING = "a kernel setting"
    APT_SOURCE = "another source of apt packages"
    SYSTEM_INSTALL = "an install into the system's folders"


class ToolNote(StrEnum):
    """Each is a template for `format`."""

    STOOD_IN = "{0} {1} stood in for {2}."
    STOOD_IN_FOR_LATEST = "{0} {1} stood in for the latest release."
    AS_IN_CI = "The replay used {0} {1}, as CI did."
    NOT_AS_IN_CI = "CI used {0} {2}, which could not be installed here. {0} {1} stood in for it."
    AS_ON_RUNNER = "No step names a version of {0}, so the replay used {1}, since {2} has {3}."
    NOT_AS_ON_RUNNER = "{0} {1} stood in for {3}, which {2} has and which could not be installed here."
    NEWEST_MATCH = "No log says which {0} CI used, so `{2}` gave the newest release at hand, {1}."
    MACHINE_PYTHON = (
        "No step sets up Python, so the replay used this machine's {0}. GitHub's {1} has {2}, "
        "with packages such as PyYAML."
    )
    NIGHTLY = "CI used Rust {1}. The replay used the `{0}` that rustup has, which may be another build."
    OTHER_IMAGE = "CI ran on the image {0}, and the replay {1}."
    IN_OUR_CONTAINER = "in firstbad's Debian container"
    ON_IMAGE = "on version {0}"
    ON_THIS_MACHINE = "on another system"
    FROM_DEBIAN = "The job needs software that GitHub's runners have: installed {0} from Debian."
    FROM_CONDA = "The job needs software that GitHub's runners have: installed {0} from conda-forge."
    FROM_PIP = "The job imports a package that the Python of GitHub's runners has: installed {0} with pip."
    NOT_INSTALLED = "The job calls {0}, which GitHub's runners have and which could not be installed here."
    INSTALLING = "Installing {0} from conda-forge"
    BUILDING = "Building {0} with cargo: {1}"
    WITHOUT_TOOL = "The replay went on without a tool: {0}."
    WENT_WITHOUT = "The job asks for `{0}`, which could not be installed here. The replay went on without it."
    OWN_RUBYGEMS = "The job asks for RubyGems `{0}`. The replay used the one that comes with its Ruby."
    ONE_DOTNET = "The replay had only the .NET SDK {0}, and ran projects for older versions on its runtime."
    NO_SYSCTL = "The job changes a kernel setting, which a container cannot. The replay went on without it."
    NO_APT_SOURCE = "The job changes apt's sources. The replay left that out, and had only Debian's packages."
    INSTALLED_AT_HOME = "The job installs a build as root. The replay put it in `~/.local`."
    OWN_CONDA = "conda came from conda-forge, which is also its default channel. The runner's has Anaconda's."
    FOR_UV = "uv could not download Python {0}, so it was given {1} from conda-forge."
    LEFT_TO_UV = "Python was left to uv: {0}."

    NO_RUSTUP = "firstbad: {0} cannot be installed, since rustup does not work here. Use the host action."
    NO_SUDO = "firstbad: this step runs sudo on your machine. Pass --allow-sudo to let it."
    SUDO_LEFT_OUT = "firstbad: this needs root, so the step goes on without it."
    NO_UPLOAD = "firstbad: a replay uploads no coverage."
    APT_LEFT_OUT = "firstbad: `apt-get {0}` is left out; the lists are fetched before an install."
    APT_ONLY_INSTALL = "firstbad: only `apt-get install` works here. Use the host action for more."
    APT_NOT_A_PACKAGE = "firstbad: {0!r} is not a package name. Use the host action to install it."
    APT_INSTALLED = "firstbad: already installed in this search."
    APT_DID_NOT_START = "firstbad: apt-get did not start: {0}"
