import os
import shutil

import pytest
from defusedxml import ElementTree

from firstbad.replay.toolchains.actions.java import java_range

pytestmark = pytest.mark.skipif(os.name == "nt", reason="the steps are POSIX shell")


@pytest.mark.skipif(not shutil.which("javac"), reason="needs javac")
def test_java_home(new_job):
    job = new_job()
    version = job.sh("javac -version").split()[-1].removeprefix("1.").split(".")[0]
    job.uses("actions/setup-java@v4", java_version=version, distribution="temurin")
    assert version in job.sh('"$JAVA_HOME/bin/javac" -version')
    job.uses("actions/setup-java@v4", java_version=version, distribution="zulu", mvn_toolchain_id="a&b")
    listed = ElementTree.parse(f"{job.env['HOME']}/.m2/toolchains.xml").getroot()
    assert [[part.text for part in each.find("provides")] for each in listed] == [
        [version, "temurin", f"temurin_{version}"],
        [version, "zulu", "a&b"],
    ]
    assert listed[0].findtext("configuration/jdkHome") == job.env["JAVA_HOME"]


@pytest.mark.parametrize(
    ("text", "version"), [("1.8", (8, 0, 4)), ("temurin-21.0.2+13", (21, 0, 2)), ("17.0.9-tem", (17, 0, 9))]
)
def test_java_names(text, version):
    assert java_range(text).contains(version)
    assert not java_range(text).contains((11, 0, 2))
