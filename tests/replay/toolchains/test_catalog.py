import os

import pytest

from firstbad.replay.toolchains import ignores_inputs, provides, version_files

pytestmark = pytest.mark.skipif(os.name == "nt", reason="the steps are POSIX shell")


def test_caches_miss_and_unknown_actions_are_unknown(new_job):
    assert new_job().uses("actions/cache@v4") == {"cache-hit": "false"}
    assert ignores_inputs("Swatinem/rust-cache@v2")
    assert not ignores_inputs("actions/setup-go@v5")
    assert provides("someone/setup-python@v5") is None


def test_files_that_need_a_new_install():
    assert version_files("actions/setup-node@v4", {"node-version-file": "./web/.nvmrc"}) == ("web/.nvmrc",)
    assert version_files("Actions/Setup-Python@v5", {}) == (".python-version",)
    assert version_files("actions/cache@v4", {"file": "x"}) == ()
