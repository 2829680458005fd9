import datetime
import os
import shutil

import pytest

from firstbad.replay.toolchains.actions.node import node_range

pytestmark = pytest.mark.skipif(os.name == "nt", reason="the steps are POSIX shell")


@pytest.mark.skipif(not shutil.which("npm"), reason="needs npm")
def test_pnpm_is_the_version_that_the_commit_names(new_job):
    manifest = '{"packageManager": "pnpm@9.1.0", "dependencies": {"is-number": "7.0.0"}}'
    job = new_job(files={"package.json": manifest})
    job.uses("pnpm/action-setup@v4", {"run_install": "- args: [--lockfile-only]"})
    assert job.sh("pnpm --version") == "9.1.0"
    assert (job.run.tree / "pnpm-lock.yaml").exists()


@pytest.mark.skipif(not shutil.which("npm"), reason="needs npm")
def test_a_scope_gets_its_registry_and_token(new_job):
    job = new_job()
    job.uses("actions/setup-node@v4", registry_url="http://localhost:1/first", scope="First")
    job.uses("actions/setup-node@v4", registry_url="http://localhost:1/all/")
    assert job.sh("npm config get @first:registry registry").split() == [
        "@first:registry=http://localhost:1/first/",
        "registry=http://localhost:1/all/",
    ]
    assert "//localhost:1/first/:_authToken=${NODE_AUTH_TOKEN}" in job.sh('cat "$NPM_CONFIG_USERCONFIG"')


@pytest.mark.parametrize(
    ("text", "day", "major"),
    [
        ("lts/*", "2025-06-01", "22"),
        ("lts/*", "2025-11-02", "24"),
        ("lts/-1", "2026-12-01", "24"),
        ("lts/*", "2027-12-01", "27"),
        ("lts/Iron", "2026-01-01", "20"),
    ],
)
def test_node_aliases(text, day, major):
    assert node_range(text, datetime.date.fromisoformat(day)).text == major
