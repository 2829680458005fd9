"""Installs system packages on behalf of tested code, and does nothing else for it as root."""

import json
import os
import re
import secrets
import socket
import struct
import subprocess
import sys
import threading
from collections.abc import Sequence

from firstbad.report.messages.toolchains import ToolNote
from firstbad.text import decode

MAX_REQUEST_BYTES = 65_536
REFUSED = 100  # apt-get's own exit code for errors.
# No path, pattern or option, and no trailing `-`, which would ask for a removal.
_PACKAGE = re.compile(r"[a-z0-9][a-z0-9+.-]*[a-z0-9+](:[a-z0-9]+)?(=[0-9][A-Za-z0-9.+:~-]*[A-Za-z0-9])?")
_TAKE_A_VALUE = ("-o", "--option", "-t", "--target-release", "-c", "--config-file")
_NEEDLESS = ("update", "upgrade", "dist-upgrade", "full-upgrade", "clean", "autoclean", "autoremove")
_ENV = {"PATH": "/usr/local/sbin:/usr/sbin:/usr/bin:/sbin:/bin", "DEBIAN_FRONTEND": "noninteractive"}
_INSTALL = ("install", "--yes", "--quiet", "--no-remove", "-o", "APT::Cmd::Pattern-Only=true")
# Ubuntu's names for what Debian calls otherwise, or does without.
_IN_DEBIAN = {
    # The compilers that Ubuntu 24.04 means by these names. The Dockerfile puts them on PATH.
    "build-essential": "make",
    r"(gcc|g\+\+|gfortran)": r"\1-13",
    r"(gcc|g\+\+)-multilib": r"\1-13-multilib gcc-multilib",
    "(clang|clang-format|clang-tidy|clang-tools|llvm|lld)": r"\1-18",
    r"(llvm|libclang|libclang-rt|libomp|libc\+\+|libc\+\+abi)-dev": r"\1-18-dev",
    "chromium-browser": "chromium",
    "chromium-chromedriver": "chromium-driver",
    "firefox": "firefox-esr",
    r"language-pack-[a-z-]+": "locales-all",
    "libegl1-mesa": "libegl1",
    "libgdk-pixbuf2.0-dev": "libgdk-pixbuf-2.0-dev",
    "libgl1-mesa-glx": "libgl1",
    "libjpeg-turbo8|libjpeg8": "libjpeg62-turbo",
    "libjpeg-turbo8-dev|libjpeg8-dev": "libjpeg-dev",
    "libmysqlclient-dev": "default-libmysqlclient-dev",
    r"mysql-client(-8\.0)?": "default-mysql-client",
    "netcat": "netcat-openbsd",
    r"python3\.12-dev": "python3-dev",
    r"python3\.12-venv": "python3-venv",
    "software-properties-common": "apt",  # It holds `add-apt-repository`, which is left out.
}


class AptServer:
    """Answers `apt_client` on a Linux abstract socket, one request at a time, until this process ends."""

    def __init__(self, user: int, program: str = "apt-get") -> None:
        self.address = f"firstbad-apt-{secrets.token_hex(8)}"
        self._user = user
        self._program = program
        self._done: set[tuple[str, ...]] = set()
        self._listener = socket.socket(socket.AF_UNIX)
        self._listener.bind(f"\0{self.address}")
        self._listener.listen()
        threading.Thread(target=self._serve, daemon=True).start()

    def _serve(self) -> None:
        while True:
            connection, _ = self._listener.accept()
            with connection, connection.makefile("rb") as incoming:
                try:
                    connection.settimeout(10)
                    request = json.loads(incoming.readline(MAX_REQUEST_BYTES))
                    if _peer(connection) == self._user and isinstance(request, list):
                        connection.sendall(json.dumps(self.answer([str(word) for word in request])).encode())
                except (OSError, ValueError, RecursionError):
                    continue  # The client went away, or was not ours.

    def answer(self, arguments: Sequence[str]) -> tuple[int, str]:
        """The caller's options are dropped: they can name programs for apt to run."""
        verb, *packages = [
            word
            for before, word in zip(("", *arguments), arguments, strict=False)
            if not word.startswith("-") and before not in _TAKE_A_VALUE
        ] or [""]
        if verb in _NEEDLESS:
            return 0, ToolNote.APT_LEFT_OUT.format(verb)
        if verb != "install":
            return REFUSED, ToolNote.APT_ONLY_INSTALL
        if odd := [name for name in packages if not _PACKAGE.fullmatch(name) or name.endswith(".deb")]:
            return REFUSED, ToolNote.APT_NOT_A_PACKAGE.format(odd[0])
        lean = [word for word in ("--no-install-recommends",) if word in arguments]
        updated = self._apt_get("update", "--quiet")
        installed = self._apt_get(*_INSTALL, *lean, "--", *" ".join(map(_in_debian, packages)).split())
        return installed[0], (updated[1] if updated[0] else "") + installed[1]

    def _apt_get(self, *arguments: str) -> tuple[int, str]:
        if arguments in self._done:
            return 0, ToolNote.APT_INSTALLED
        proxies = {name: value for name, value in os.environ.items() if name.lower().endswith("_proxy")}
        try:
            done = subprocess.run(
                [self._program, *arguments],
                env=_ENV | proxies,
                cwd="/",
                stdin=subprocess.DEVNULL,
                stdout=subprocess.PIPE,
                stderr=subprocess.STDOUT,
                check=False,
            )
        except OSError as error:
            return REFUSED, ToolNote.APT_DID_NOT_START.format(error.strerror)
        if done.returncode == 0:
            self._done.add(arguments)
        return done.returncode, decode(done.stdout)


def _in_debian(package: str) -> str:
    matches = ((re.fullmatch(ubuntus, package), names) for ubuntus, names in _IN_DEBIAN.items())
    return next((match.expand(names) for match, names in matches if match), package)


def _peer(connection: socket.socket) -> int | None:
    if sys.platform != "linux":
        return None
    credentials = connection.getsockopt(socket.SOL_SOCKET, socket.SO_PEERCRED, struct.calcsize("iII"))
    return int(struct.unpack("iII", credentials)[1])
