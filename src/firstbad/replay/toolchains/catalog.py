"""The actions that we stand in for.

The real ones download from hosts that may be out of reach.
"""

from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass
from enum import Enum, auto
from functools import partial

from firstbad.replay.toolchains.actions import (
    beam,
    conda,
    dotnet,
    go,
    java,
    node,
    php,
    programs,
    python,
    ruby,
    rust,
)
from firstbad.replay.toolchains.setup_step import Provided, SetupStep
from firstbad.report.messages.toolchains import Gives


class RealFirst(Enum):
    """Where the real action runs, with the stand-in only for when that cannot be fetched or fails."""

    NOWHERE = auto()
    WITH_ROOT = auto()
    EVERYWHERE = auto()


@dataclass(frozen=True)
class StandIn:
    gives: str
    provide: Callable[[SetupStep], Provided]
    files: tuple[str, ...] = ()  # Read for a version even when no input names them.
    reads_inputs: bool = True
    # Names, apart by spaces, of the inputs that it honours or may ignore, and of the outputs that it sets.
    # A step that uses any other gets the real action, and the stand-in only if that fails. None means all.
    inputs: str | None = None
    outputs: str | None = None
    real_first: RealFirst = RealFirst.NOWHERE
    without_root: Callable[[SetupStep], Provided] | None = None  # Prepares the machine for the real action.


def _program(name: str) -> StandIn:
    return StandIn(name, partial(programs.setup_program, name), outputs="")


def _python_program(name: str) -> StandIn:
    return StandIn(name, lambda step: python.install_program(step, name, step.input("version")))


_CACHE = StandIn(Gives.CACHE_MISS, lambda _: Provided(outputs={"cache-hit": "false"}), reads_inputs=False)
_NOTHING = StandIn(Gives.NOTHING, lambda _: Provided(), reads_inputs=False)
_COMMON = "token architecture check-latest cache cache-dependency-path"
_UV_INPUTS = """
version version-file python-version activate-environment venv-path no-project working-directory checksum
github-token enable-cache cache-dependency-glob cache-dependency-path restore-cache save-cache cache-suffix
cache-local-path prune-cache cache-python uv-cache ignore-nothing-to-cache ignore-empty-workdir
download-from-astral-mirror add-problem-matchers quiet
"""
_JAVA_INPUTS = """
java-version java-version-file distribution java-package set-default settings-path overwrite-settings
mvn-toolchain-id mvn-toolchain-vendor cache-jdk cache-path cache-read-only force-download job-status
show-download-progress problem-matcher server-id server-username server-password server-username-env-var
server-password-env-var gpg-private-key gpg-passphrase
"""
_ACTIONS = {
    "actions/setup-python useblacksmith/setup-python deadsnakes/action quansight-labs/setup-python": StandIn(
        "Python",
        python.setup_python,
        (".python-version",),
        inputs=f"{_COMMON} python-version python-version-file update-environment allow-prereleases "
        "freethreaded pip-version pip-install nogil",
    ),
    "astral-sh/setup-uv useblacksmith/setup-uv hynek/setup-cached-uv": StandIn(
        "uv",
        python.setup_uv,
        (".python-version", "uv.toml", "pyproject.toml"),
        inputs=_UV_INPUTS,
    ),
    "snok/install-poetry gr1n/setup-poetry": StandIn("Poetry", python.setup_poetry),
    "pdm-project/setup-pdm": StandIn(
        Gives.PDM, python.setup_pdm, (".python-version",), outputs="python-version python-path cache-hit"
    ),
    "pypa/hatch": _python_program("hatch"),
    "wntrblm/nox": _python_program("nox"),
    # It gives the package's metadata too, for when the real one cannot install its tools.
    "hynek/build-and-inspect-python-package": StandIn(
        Gives.BUILD, python.build_package, outputs="dist artifact-name"
    ),
    "actions/setup-node useblacksmith/setup-node buildjet/setup-node": StandIn(
        "Node",
        node.setup_node,
        inputs=f"{_COMMON} node-version node-version-file registry-url scope always-auth package-manager-cache",
    ),
    "pnpm/action-setup": StandIn("pnpm", node.setup_pnpm, ("package.json",)),
    "pnpm/setup": StandIn(Gives.PNPM_AND_RUNTIME, node.setup_pnpm_and_runtime, ("package.json",)),
    "voidzero-dev/setup-vp": StandIn(Gives.VITE_PLUS, node.setup_vite_plus, ("package.json",)),
    "oven-sh/setup-bun": StandIn("Bun", node.setup_bun, ("package.json",), outputs=""),
    "denoland/setup-deno": _program("deno"),
    "actions/setup-go useblacksmith/setup-go buildjet/setup-go willabides/setup-go-faster": StandIn(
        "Go", go.setup_go, inputs=f"{_COMMON} go-version go-version-file ignore-local"
    ),
    "actions/setup-java useblacksmith/setup-java buildjet/setup-java": StandIn(
        "Java",
        java.setup_java,
        inputs=_COMMON + _JAVA_INPUTS,
    ),
    "gradle/actions/setup-gradle": StandIn(Gives.GRADLE, java.setup_gradle),
    "stcarolas/setup-maven": StandIn("Maven", java.setup_maven),
    "dtolnay/rust-toolchain actions-rs/toolchain hecrj/setup-rust-action": StandIn(
        "Rust", rust.setup_rust, rust.TOOLCHAIN_FILES, outputs="name cachekey rustc_hash"
    ),
    "actions-rust-lang/setup-rust-toolchain": StandIn(
        "Rust", rust.setup_rust_strictly, rust.TOOLCHAIN_FILES, outputs="cachekey"
    ),
    "taiki-e/install-action taiki-e/cache-cargo-install-action baptiste0928/cargo-install": StandIn(
        Gives.NAMED_TOOLS, programs.install_action
    ),
    "ruby/setup-ruby": StandIn(Gives.RUBY, ruby.setup_ruby, ruby.FILES, real_first=RealFirst.WITH_ROOT),
    "shivammathur/setup-php": StandIn(Gives.PHP, php.setup_php, php.FILES, real_first=RealFirst.WITH_ROOT),
    "erlef/setup-beam erlef/setup-elixir": StandIn(
        Gives.BEAM, beam.setup_beam, real_first=RealFirst.EVERYWHERE
    ),
    "actions/setup-dotnet": StandIn(
        ".NET",
        dotnet.setup_dotnet,
        ("global.json",),
        real_first=RealFirst.EVERYWHERE,
        without_root=dotnet.without_root,
    ),
    "extractions/setup-just": _program("just"),
    "arduino/setup-task go-task/setup-task": _program("task"),
    "mamba-org/setup-micromamba": StandIn(Gives.CONDA, conda.setup_micromamba),
    "conda-incubator/setup-miniconda": StandIn(
        Gives.CONDA,
        conda.setup_miniconda,
        real_first=RealFirst.EVERYWHERE,
        without_root=conda.conda_unless_downloaded,
    ),
    "prefix-dev/setup-pixi": StandIn(
        Gives.PIXI, conda.setup_pixi, ("pixi.toml", "pixi.lock"), real_first=RealFirst.EVERYWHERE
    ),
    "mamba-org/provision-with-micromamba": StandIn(
        Gives.CONDA, conda.provision_micromamba, ("environment.yml",)
    ),
    "actions/cache actions/cache/restore actions/cache/save swatinem/rust-cache useblacksmith/cache "
    "useblacksmith/rust-cache buildjet/cache runs-on/cache warpbuilds/cache "
    "namespacelabs/nscloud-cache-action": _CACHE,
    "gradle/actions/wrapper-validation gradle/wrapper-validation-action step-security/harden-runner "
    "styfle/cancel-workflow-action jlumbroso/free-disk-space r7kamura/rust-problem-matchers": _NOTHING,
}
_BY_NAME = {name: stand_in for names, stand_in in _ACTIONS.items() for name in names.split()}


def stand_in_for(uses: str) -> StandIn | None:
    return _BY_NAME.get(uses.strip().partition("@")[0].lower().rstrip("/"))


def provides(uses: str) -> str | None:
    """For the plan: what we give in place of this action, or None when we do not know it."""
    stand_in = stand_in_for(uses)
    return stand_in.gives if stand_in else None


def ignores_inputs(uses: str) -> bool:
    stand_in = stand_in_for(uses)
    return stand_in is not None and not stand_in.reads_inputs


def runs_real_first(uses: str, has_root: bool) -> bool:
    where = stand_in.real_first if (stand_in := stand_in_for(uses)) else RealFirst.NOWHERE
    return where is RealFirst.EVERYWHERE or (has_root and where is RealFirst.WITH_ROOT)


def lacking(uses: str, inputs: Iterable[str], outputs: Iterable[str]) -> tuple[str, ...]:
    """Those of these inputs and outputs, named in lower case, that the action's stand-in does not have."""
    stand_in = stand_in_for(uses)
    pairs = ((inputs, stand_in.inputs), (outputs, stand_in.outputs)) if stand_in else ()
    return tuple(name for used, has in pairs if has is not None for name in used if name not in has.split())


def version_files(uses: str, inputs: Mapping[str, object]) -> tuple[str, ...]:
    """The files of a commit that decide what this step installs."""
    stand_in = stand_in_for(uses)
    if stand_in is None or not stand_in.reads_inputs:
        return ()
    named = (str(value).strip() for name, value in inputs.items() if value and name.lower().endswith("file"))
    return tuple(dict.fromkeys((*(name.removeprefix("./") for name in named), *stand_in.files)))
