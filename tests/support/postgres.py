"""A real PostgreSQL server, new each time that it is started."""

import glob
import os
import shutil
import socket
import subprocess
import tempfile
from pathlib import Path

import pytest

_INITDB = shutil.which("initdb") or max(glob.glob("/usr/lib/postgresql/*/bin/initdb"), default=None)
needs_postgres = pytest.mark.skipif(not _INITDB, reason="needs a PostgreSQL server (initdb)")
# It refuses to run as root.
_AS_USER = {"user": 65534, "group": 65534, "extra_groups": []} if os.name != "nt" and not os.geteuid() else {}


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as listener:
        return listener.getsockname()[1]


class Postgres:
    def __init__(self):
        self.programs = Path(_INITDB).resolve().parent
        self._folder = Path(tempfile.mkdtemp(prefix="postgres-", dir="/tmp"))
        self._servers = []
        if _AS_USER:
            os.chown(self._folder, _AS_USER["user"], _AS_USER["group"])
        self._run(
            self.programs / "initdb",
            "--no-sync",
            "--auth=trust",
            "--username=postgres",
            "--locale=C",
            "-EUTF8",
            "new",
        )

    def _run(self, *argv):
        subprocess.run(argv, cwd=self._folder, check=True, capture_output=True, **_AS_USER)

    def start(self, address, port):
        data = f"data{len(self._servers)}"
        self._run("cp", "-Rp", "new", data)
        argv = [self.programs / "postgres", "-D", data, "-F", "-k", "", "-h", address, "-p", str(port)]
        self._servers.append(subprocess.Popen(argv, cwd=self._folder, stderr=subprocess.DEVNULL, **_AS_USER))
        return self._servers[-1]

    def close(self):
        for server in self._servers:
            server.terminate()
            server.wait()
        shutil.rmtree(self._folder)
