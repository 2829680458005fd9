"""Stand-ins for setup-java and setup-gradle."""

import re
from pathlib import Path

from firstbad.replay.toolchains.launchers import on_path
from firstbad.replay.toolchains.setup_step import Provided, SetupStep
from firstbad.replay.toolchains.tools import Installation, Tool, find, program_in
from firstbad.replay.toolchains.versions import VersionRange, dotted, version_in, version_range


def _parse(_: Path, output: str) -> Installation | None:
    home = re.search(r"(?m)^\s*java\.home = (.+?)\s*$", output)
    version = re.search(r"(?m)^\s*java\.version = (?:1\.)?(\S+)", output)
    if not home or not version:
        return None
    root = Path(home[1])
    compiler = program_in(root.parent if root.name == "jre" else root, ("javac",))
    return Installation(compiler, version_in(version[1]) or ()) if compiler else None


JAVA = Tool(
    "Java",
    ("java",),
    "openjdk",
    ("-XshowSettings:properties", "-version"),
    _parse,
    tool_cache_name="Java_*",
    manager_folders=("$JAVA_HOME/.", ".sdkman/candidates/java/*"),
    series=1,
    default="17",
)


def java_range(text: str) -> VersionRange:
    """Also reads `1.8`, and a vendor's name as in `temurin-21.0.2+13` or `21.0.2-tem`."""
    plain = re.sub(r"(?i)^[a-z][a-z0-9]*(?:-[a-z]+)*-(?=[0-9])", "", text)
    return version_range("Java", re.sub(r"^1\.(?=[5-9])|_[0-9]+$", "", plain))


def setup_java(step: SetupStep) -> Provided:
    provided = Provided()
    for text in reversed(step.versions("java", "java-version", "java-version-file")):
        java = find(step, JAVA, java_range(text))
        home = str(java.program.parent.parent)
        env = {"JAVA_HOME": home, f"JAVA_HOME_{java.version[0]}_{step.env.get('RUNNER_ARCH', 'X64')}": home}
        outputs = {"path": home, "version": dotted(java.version), "cache-hit": "false"}
        provided = provided.then(Provided((str(java.program.parent),), env, outputs))
    return provided


def _build_tool(step: SetupStep, title: str, program: str, version: str) -> Provided:
    tool = Tool(title, (program,), title.lower())
    return on_path(step, [find(step, tool, version_range(title, version)).program])


def setup_maven(step: SetupStep) -> Provided:
    return _build_tool(step, "Maven", "mvn", step.input("maven-version"))


def setup_gradle(step: SetupStep) -> Provided:
    version = step.input("gradle-version")
    only_caches = version in ("", "wrapper")
    return Provided() if only_caches else _build_tool(step, "Gradle", "gradle", version)
