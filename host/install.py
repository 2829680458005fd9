"""Installs firstbad for the host action, in a private environment, and names its Python in a step output.

Any Python 3 can start this file, so that one that is too old gets a clear message.
"""

import os
import shutil
import subprocess
import sys
import sysconfig
import tempfile
import venv
from pathlib import Path

SOURCE = Path(__file__).resolve().parent.parent
PINS = ("--constraint", "constraints.txt")
# How to reach packages is ours to follow. A job's other installer settings are meant for its own project.
NETWORK_WORDS = (
    "CACHE",
    "CERT",
    "CONFIG_FILE",
    "FIND_LINKS",
    "HOST",
    "INDEX",
    "OFFLINE",
    "PROXY",
    "TIMEOUT",
    "TLS",
)


def main() -> None:
    if sys.version_info < (3, 11):  # noqa: UP036
        sys.exit(
            "::error::firstbad needs Python 3.11 or newer. Install it here, or use the container action."
        )
    folder = Path(tempfile.mkdtemp(prefix="firstbad-host-", dir=os.environ["RUNNER_TEMP"]))
    python = install(folder)
    with open(os.environ["GITHUB_OUTPUT"], "a", encoding="utf-8") as outputs:
        outputs.write(f"python={python.as_posix()}\n")


def install(folder: Path) -> Path:
    import tomllib

    home = folder / "venv"
    paths = sysconfig.get_paths("venv", vars={"base": str(home), "platbase": str(home)})
    python = Path(paths["scripts"], "python.exe" if os.name == "nt" else "python")
    project = tomllib.loads((SOURCE / "pyproject.toml").read_text(encoding="utf-8"))["project"]
    needs = [*PINS, *project["dependencies"], *project["optional-dependencies"]["image"]]
    shutil.copy(SOURCE / "constraints.txt", folder)  # Installers split the path of this file at spaces.

    venv.create(home, symlinks=os.name != "nt")
    uv = find_uv(folder)
    if not (uv and succeeds(folder, uv, "pip", "install", "--quiet", "--python", python, *needs)):
        # pip is slower, but it knows a mirror that is set in its own configuration.
        succeeds(folder, python, "-I", "-m", "ensurepip")
        if not succeeds(folder, python, "-I", "-m", "pip", "install", "--quiet", *needs):
            sys.exit(
                "::error::firstbad could not install its dependencies. See the installer's messages above."
            )
    # The source is already on the runner, so there is no wheel to build.
    Path(paths["purelib"], "firstbad.pth").write_text(f"{SOURCE / 'src'}\n", encoding="locale")
    return python


def find_uv(folder: Path) -> "str | None":
    found = shutil.which("uv")
    if found:
        return found
    succeeds(folder, sys.executable, "-I", "-m", "pip", "install", "--quiet", "--target", "uv", *PINS, "uv")
    return shutil.which("uv", path=str(folder / "uv" / "bin"))


def succeeds(folder: Path, *argv: "str | Path") -> bool:
    """Runs an installer away from the workspace, whose files could configure it."""
    env = {
        name: value
        for name, value in os.environ.items()
        if not name.startswith(("PIP_", "UV_", "PYTHON")) or any(word in name for word in NETWORK_WORDS)
    }
    env.update(PIP_DISABLE_PIP_VERSION_CHECK="1", PIP_ROOT_USER_ACTION="ignore")
    return subprocess.run(argv, cwd=folder, env=env, stdout=subprocess.DEVNULL, check=False).returncode == 0


if __name__ == "__main__":
    main()
