import os

import pytest

from firstbad.errors import Untestable
from firstbad.sandbox.interfaces import RunAgain

pytestmark = pytest.mark.skipif(os.name == "nt", reason="the runners for Windows have no nvm")


def after(job, script):
    job.toolchains.after_step(job.run, job.attempt(f"bash -lec '{script}'"), True)


@pytest.mark.parametrize("install", ["nvm install --default 4.1", ". ~/.nvm/nvm.sh; nvm install"])
def test_the_node_that_nvm_installs_stays_for_later_steps(new_job, tool_cache, install):
    tool_cache("node", "node", "v{version} {home}/bin/node", "4.1.2", "4.2.0")
    with pytest.raises(RunAgain):
        after(new_job(install, files={".nvmrc": "v4.1\n"}), install)
    job = new_job(install, files={".nvmrc": "v4.1\n"})
    after(job, install)
    for script in ("node", '"$(nvm which default)"'):
        assert job.sh(f"bash -lec '{script}'").splitlines()[-1].startswith("v4.1.2 ")


@pytest.mark.parametrize(
    ("script", "lack"), [("nvm install 3", "Node 3"), ("nvm ls-remote || true", "`nvm`")]
)
def test_what_it_cannot_do_is_no_failure_of_the_commit(new_job, tool_cache, script, lack):
    job = new_job(script)
    with pytest.raises(Untestable, match=lack):
        after(job, script)
    assert lack in job.toolchains.refusal().cause
