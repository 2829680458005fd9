"""Stand-ins for setup-java and setup-gradle."""

import re
from pathlib import Path

from firstbad.replay.toolchains.launchers import beside, expose
from firstbad.replay.toolchains.setup_step import Provided, Step, wanted_range
from firstbad.replay.toolchains.tools import Found, Tool, find, program_in
from firstbad.replay.toolchains.versions import ANY, Wanted, dotted, version_in


def _read(_: Path, answer: str) -> Found | None:
    home = re.search(r"(?m)^\s*java\.home = (.+?)\s*$", answer)
    version = re.search(r"(?m)^\s*java\.version = (?:1\.)?(\S+)", answer)
    if not home or not version:
        return None
    root = Path(home[1])
    compiler = program_in(root.parent if root.name == "jre" else root, ("javac",))
    return Found(compiler, version_in(version[1]) or ()) if compiler else None


JAVA = Tool(
    "Java",
    ("java",),
    "openjdk",
    ("-XshowSettings:properties", "-version"),
    _read,
    cached_as="Java_*",
    managed=("$JAVA_HOME/.", ".sdkman/candidates/java/*"),
    series=1,
    usual="17",
)


def java_range(text: str) -> Wanted:
    """Also reads `1.8`, and a vendor's name as in `temurin-21.0.2+13` or `21.0.2-tem`."""
    plain = re.sub(r"(?i)^[a-z][a-z0-9]*(?:-[a-z]+)*-(?=[0-9])", "", text)
    return wanted_range("Java", re.sub(r"^1\.(?=[5-9])|_[0-9]+$", "", plain))


def setup_java(step: Step) -> Provided:
    provided = Provided()
    for text in reversed(step.versions("java", "java-version", "java-version-file") or [""]):
        java = find(step, JAVA, java_range(text) if text else ANY)
        home = str(java.program.parent.parent)
        env = {"JAVA_HOME": home, f"JAVA_HOME_{java.version[0]}_{step.env.get('RUNNER_ARCH', 'X64')}": home}
        outputs = {"path": home, "version": dotted(java.version), "cache-hit": "false"}
        provided = provided.then(Provided((str(java.program.parent),), env, outputs))
    return provided


def _build_tool(step: Step, tool: Tool, version: str) -> Provided:
    found = find(step, tool, wanted_range(tool.title, version) if version else ANY)
    return Provided((expose(step, tool.package, beside(found.program, *tool.programs)),))


def setup_maven(step: Step) -> Provided:
    return _build_tool(step, Tool("Maven", ("mvn",), "maven"), step.input("maven-version"))


def setup_gradle(step: Step) -> Provided:
    version = step.input("gradle-version")
    if version in ("", "wrapper"):  # The action then only caches.
        return Provided()
    return _build_tool(step, Tool("Gradle", ("gradle",), "gradle"), version)
