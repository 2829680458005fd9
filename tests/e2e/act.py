"""Runs a workflow under act, on this machine, with the stand-in as GitHub."""

import json
import os
import re
import shutil
import subprocess
import sys
from dataclasses import dataclass
from pathlib import Path

from tests.support.network import is_loopback_only

ROOT = Path(__file__).parents[2]
STAND_INS = "setup-python|upload-artifact|download-artifact"
TOKEN = "token-of-the-job"


@dataclass
class Run:
    code: int
    lines: list[dict]

    @property
    def log(self):
        return "\n".join(f"{line.get('job', '')} {line['msg'].rstrip()}" for line in self.lines)

    @property
    def outputs(self):
        """The last value that any step gave to each output."""
        return {line["name"]: line["arg"] for line in self.lines if line.get("command") == "set-output"}

    @property
    def summary(self):
        return "".join(line["content"] for line in self.lines if line.get("command") == "summary")

    def results(self, job_id):
        return [line["jobResult"] for line in self.lines if "jobResult" in line and line["jobID"] == job_id]


class Act:
    def __init__(self, folder, source, uv_cache):
        self.folder, self.source, self.uv_cache = folder, source, uv_cache
        self.artifacts = folder / "artifacts"

    def _own_files(self):
        return [self.source / "host/action.yml", *self.source.glob(".github/workflows/*")]

    def run(self, hub, workflow, event, payload=None, env=None):
        """Runs the text of a workflow, with the host action in place of the container."""
        assert is_loopback_only()
        shutil.rmtree(self.artifacts, ignore_errors=True)
        self.artifacts.mkdir(parents=True)
        (self.folder / "workflow.yml").write_text(workflow.replace("firstbad@v1", "firstbad/host@v1"))
        payload = payload or {"repository": hub.shapes.repository()}
        (self.folder / "event.json").write_text(json.dumps(payload))
        # Every job installs the host action, and would copy NumPy and SciPy out of the cache.
        (self.folder / "uv.toml").write_text('link-mode = "symlink"\n')
        job_env = {
            "E2E_ARTIFACTS": self.artifacts,
            "E2E_PYTHON": sys.executable,
            "GITHUB_API_URL": hub.api_url,
            "GITHUB_REPOSITORY": hub.name,
            "GITHUB_SERVER_URL": hub.url,
            "UV_CACHE_DIR": self.uv_cache,
            "UV_CONFIG_FILE": self.folder / "uv.toml",
            "UV_OFFLINE": "1",
            **(env or {}),
        }
        texts = workflow + "".join(path.read_text() for path in self._own_files())
        actions = {
            used[0]: ROOT / "tests/e2e/actions" / used[1]
            for used in re.finditer(rf"actions/({STAND_INS})@\w+", texts)
        }
        actions["firstbad/firstbad@v1"] = self.source
        argv = [
            *("act", event, "--json", "--actor", "ann", "--secret", f"GITHUB_TOKEN={TOKEN}"),
            *("--workflows", self.folder / "workflow.yml", "--eventpath", self.folder / "event.json"),
            *("--platform", "ubuntu-latest=-self-hosted", "--container-daemon-socket", "-"),
            *("--action-offline-mode", "--no-cache-server"),
            *("--cache-server-addr", "127.0.0.1", "--artifact-server-addr", "127.0.0.1"),
            *(f"--env={name}={value}" for name, value in job_env.items()),
            *(f"--local-repository={name}={folder}" for name, folder in actions.items()),
        ]
        own_env = {name: os.environ[name] for name in ("HOME", "PATH", "TMPDIR")}
        own_env |= {"ACT_DISABLE_VERSION_CHECK": "1", "DOCKER_HOST": f"unix://{self.folder}/no-engine.sock"}
        done = subprocess.run(
            argv,
            cwd=hub.git,
            env=own_env,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            text=True,
            check=False,
        )
        lines = [json.loads(line) if line[:2] == '{"' else {"msg": line} for line in done.stdout.splitlines()]
        run = Run(done.returncode, lines)
        print(run.log)  # pytest shows it when the test fails.
        return run


def example(name):
    return (ROOT / "examples" / name).read_text()
