import base64
import hashlib
import json
import os
from pathlib import Path

import pytest
from docker.errors import DockerException
from docker.utils.config import find_config_file

from firstbad.replay.services.engine import connect, engine_host, explain


@pytest.fixture
def config(tmp_path, monkeypatch):
    monkeypatch.setenv("DOCKER_CONFIG", str(tmp_path))
    return tmp_path / "config.json"


def test_tests_see_neither_the_machines_engine_nor_its_settings(tmp_path_factory):
    ours = tmp_path_factory.getbasetemp()
    assert Path(engine_host().removeprefix("unix://")).is_relative_to(ours)
    assert Path(find_config_file()).is_relative_to(ours)


def test_the_current_context_names_the_engine(engine, config, monkeypatch):
    host = os.environ["DOCKER_HOST"]
    meta = config.parent / "contexts/meta" / hashlib.sha256(b"mine").hexdigest() / "meta.json"
    meta.parent.mkdir(parents=True)
    meta.write_text(json.dumps({"Name": "mine", "Metadata": {}, "Endpoints": {"docker": {"Host": host}}}))
    config.write_text('{"currentContext": "mine"}')
    monkeypatch.delenv("DOCKER_HOST")
    assert engine_host() == host


def test_a_missing_engine_is_explained_in_the_systems_words():
    with pytest.raises(DockerException) as error:
        connect()
    reasons = ("No such file or directory", "AF_UNIX path too long")
    assert explain(error.value) in [f"{engine_host()}: {reason}" for reason in reasons]


def test_the_users_own_logins_are_not_sent(engine, config):
    login = base64.b64encode(b"me:dummy").decode()
    config.write_text(json.dumps({"auths": {"registry.invalid": {"auth": login}}}))
    engine.registry["registry.invalid/db:1"] = None
    connect().image_id("registry.invalid/db:1", {})
    assert json.loads(base64.urlsafe_b64decode(engine.pulls[0][1])) == {}
