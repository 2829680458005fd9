"""Starts the built image as GitHub's runner does: its mounts, its variables, and files of another user."""

import json
import os
import re
import socket
import subprocess
from contextlib import ExitStack

from tests.e2e.act import ROOT, TOKEN

RUNNER_USER, DOCKER_GROUP = 1001, 118
CERTIFICATES = "/etc/ssl/certs/ca-certificates.crt"


def buildah(*args, check=True):
    folder = os.environ.get("FIRSTBAD_IMAGE_FOLDER", ROOT / ".tools/image")  # As given to build-image.sh.
    env = {"CONTAINERS_STORAGE_CONF": f"{folder}/storage.conf", "BUILDAH_ISOLATION": "chroot"}
    done = subprocess.run(
        ["buildah", *map(str, args)],
        env=env | {"PATH": os.environ["PATH"]},
        stdin=subprocess.DEVNULL,
        capture_output=True,
        text=True,
        check=False,
    )
    assert not check or done.returncode == 0, done.stderr
    return done


class Runner(ExitStack):
    def __init__(self, folder, hub):
        super().__init__()
        self.hub, self.folder = hub, folder
        self.workspace, self.temp = folder / "r/r", folder / "_temp"
        self.commands = self.temp / "_runner_file_commands"
        self.mounts = {
            "/github/workspace": self.workspace,
            "/github/runner_temp": self.temp,
            "/github/home": self.temp / "_github_home",
            "/github/workflow": self.temp / "_github_workflow",
            "/github/file_commands": self.commands,
        }

    def __enter__(self):
        for folder in self.mounts.values():
            folder.mkdir(parents=True)
        for name in ("output", "summary", "env", "path"):
            (self.commands / name).touch()
        (self.temp / "git-credentials.config").write_text(TOKEN)
        # Not through the link /var/run, which buildah would follow out of the container.
        self.mounts["/run/docker.sock"] = self._stand_in_socket()
        self.container = buildah("from", "--pull-never", "localhost/firstbad").stdout.strip()
        self.callback(buildah, "rm", self.container)
        return self

    def check_out(self):
        """As actions/checkout does by default: one commit, no tags."""
        clone = ["git", "clone", "-q", "--depth=1", "--no-tags", f"file://{self.hub.git}", self.workspace]
        subprocess.run(clone, check=True)
        origin = f"{self.hub.url}/{self.hub.name}"
        subprocess.run(["git", "remote", "set-url", "origin", origin], cwd=self.workspace, check=True)

    def action(self, event, payload, inputs=None):
        """Runs the entry point, and returns the step's outputs."""
        (self.mounts["/github/workflow"] / "event.json").write_text(json.dumps(payload))
        subprocess.run(["chown", "-R", f"{RUNNER_USER}:{RUNNER_USER}", self.workspace, self.temp], check=True)
        image = json.loads(buildah("inspect", "--type=image", "localhost/firstbad").stdout)
        env = {f"INPUT_{name.upper()}": value for name, value in (inputs or {}).items()}
        done = self.run(*image["OCIv1"]["config"]["Entrypoint"], env=env | {"GITHUB_EVENT_NAME": event})
        print(done.stdout, done.stderr)  # pytest shows it when the test fails.
        assert done.returncode == 0
        pairs = re.finditer(
            r"^([\w-]+)(?:=([^\n]*)|<<([^\n]+)\n(.*?)\n?^\3)$",
            (self.commands / "output").read_text(),
            re.M | re.S,
        )
        return {pair[1]: pair[2] or pair[4] or "" for pair in pairs}

    def run(self, *argv, env=None):
        env = {
            "ACTIONS_RUNTIME_TOKEN": f"runtime-{TOKEN}",
            "CI": "true",
            "GITHUB_ACTIONS": "true",
            "GITHUB_API_URL": self.hub.api_url,
            "GITHUB_ENV": "/github/file_commands/env",
            "GITHUB_EVENT_PATH": "/github/workflow/event.json",
            "GITHUB_OUTPUT": "/github/file_commands/output",
            "GITHUB_PATH": "/github/file_commands/path",
            "GITHUB_REPOSITORY": self.hub.name,
            "GITHUB_RUN_ID": "1",
            "GITHUB_SERVER_URL": self.hub.url,
            "GITHUB_STEP_SUMMARY": "/github/file_commands/summary",
            "GITHUB_WORKSPACE": "/github/workspace",
            "HOME": "/github/home",
            "INPUT_TOKEN": TOKEN,
            "NODE_EXTRA_CA_CERTS": CERTIFICATES,
            "RUNNER_ENVIRONMENT": "github-hosted",
            "RUNNER_OS": "Linux",
            "RUNNER_TEMP": "/github/runner_temp",
            "RUNNER_TOOL_CACHE": "/opt/hostedtoolcache",  # The host's path, which is not mounted.
            "RUNNER_WORKSPACE": self.workspace.parent,  # The host's path too.
            "SSL_CERT_FILE": CERTIFICATES,
            **(env or {}),
        }
        volumes = [f"--volume={outside}:{inside}" for inside, outside in self.mounts.items()]
        volumes.append(f"--volume={os.environ.get('SSL_CERT_FILE', CERTIFICATES)}:{CERTIFICATES}:ro")
        variables = [f"--env={name}={value}" for name, value in env.items()]
        where = ("--workingdir=/github/workspace", self.container, "--")
        return buildah("run", *volumes, *variables, *where, *argv, check=False)

    def _stand_in_socket(self):
        """It has the Docker socket's owner and mode, and nothing behind it."""
        path = self.folder / "engine"
        listener = self.enter_context(socket.socket(socket.AF_UNIX))
        listener.bind(str(path))
        listener.listen()
        os.chown(path, 0, DOCKER_GROUP)
        path.chmod(0o660)
        return path
