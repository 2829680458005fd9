"""Stand-ins for setup-java and setup-gradle."""

import html
import re
from pathlib import Path

from firstbad.replay.toolchains.launchers import on_path
from firstbad.replay.toolchains.setup_step import Provided, SetupStep
from firstbad.replay.toolchains.tools import Installation, Tool, find, program_in
from firstbad.replay.toolchains.versions import VersionRange, dotted, version_in, version_range
from firstbad.report.reasons.toolchains import SetupTask
from firstbad.sandbox.shell import posix_shell

# Run as tested code, which chooses the folder and may have put anything there.
_ADD_TOOLCHAIN = """mkdir -p "${1%/*}" || exit
old=$(cat "$1" 2>/dev/null)
case $old in *'</toolchains>'*) ;; *) old='<toolchains></toolchains>' ;; esac
printf '%s\\n%s\\n</toolchains>\\n' "${old%</toolchains>*}" "$2" > "$1"
"""


def _parse(_: Path, output: str) -> Installation | None:
    home = re.search(r"(?m)^\s*java\.home = (.+?)\s*$", output)
    version = re.search(r"(?m)^\s*java\.version = (?:1\.)?(\S+)", output)
    if not home or not version:
        return None
    root = Path(home[1])
    compiler = program_in(root.parent if root.name == "jre" else root, ("javac",))
    return Installation(compiler, version_in(version[1].replace("_", ".")) or ()) if compiler else None


JAVA = Tool(
    "Java",
    ("java",),
    "openjdk",
    ("-XshowSettings:properties", "-version"),
    _parse,
    tool_cache_name="Java_*",
    manager_folders=("$JAVA_HOME/.", ".sdkman/candidates/java/*"),
    series=1,
    log_name="java",
)


def java_range(text: str) -> VersionRange:
    """Also reads `1.8`, and a vendor's name as in `temurin-21.0.2+13` or `21.0.2-tem`."""
    plain = re.sub(r"(?i)^[a-z][a-z0-9]*(?:-[a-z]+)*-(?=[0-9])", "", text)
    return version_range("Java", re.sub(r"^1\.(?=[5-9])|_[0-9]+$", "", plain))


def setup_java(step: SetupStep) -> Provided:
    provided = Provided()
    asked, ids = step.versions("java", "java-version", "java-version-file"), step.listed("mvn-toolchain-id")
    for number, text in enumerate(asked):
        java = find(step, JAVA, java_range(text))
        home = str(java.program.parent.parent)
        env = {f"JAVA_HOME_{java.version[0]}_{step.env.get('RUNNER_ARCH', 'X64')}": home}
        outputs = {"path": home, "version": dotted(java.version), "cache-hit": "false"}
        provided = provided.then(Provided((), env, {**outputs, "distribution": step.input("distribution")}))
        if step.boolean("set-default", True):
            provided = provided.then(Provided((str(java.program.parent),), {"JAVA_HOME": home}))
        if text:
            _add_toolchain(step, text, home, ids[number] if len(ids) == len(asked) else "")
    return provided


def _add_toolchain(step: SetupStep, version: str, home: str, name: str) -> None:
    """To Maven's toolchains.xml, which Gradle reads too."""
    vendor = step.input("mvn-toolchain-vendor", "distribution")
    provides = {"version": version, "vendor": vendor, "id": name or f"{vendor}_{version}"}
    entry = (
        "<toolchain><type>jdk</type><provides>"
        + "".join(f"<{tag}>{html.escape(text)}</{tag}>" for tag, text in provides.items())
        + f"</provides><configuration><jdkHome>{html.escape(home)}</jdkHome></configuration></toolchain>"
    )
    folder = step.input("settings-path") or f"{step.env.get('HOME', step.run.temp)}/.m2"
    write = (posix_shell(), "-c", _ADD_TOOLCHAIN, "sh", f"{folder}/toolchains.xml", entry)
    step.check(SetupTask.RUN, "toolchains.xml", *write, cwd=step.workspace)


def _build_tool(step: SetupStep, title: str, program: str, version: str) -> Provided:
    tool = Tool(title, (program,), title.lower())
    return on_path(step, [find(step, tool, version_range(title, version)).program])


def setup_maven(step: SetupStep) -> Provided:
    return _build_tool(step, "Maven", "mvn", step.input("maven-version"))


def setup_gradle(step: SetupStep) -> Provided:
    version = step.input("gradle-version")
    only_caches = version in ("", "wrapper")
    return Provided() if only_caches else _build_tool(step, "Gradle", "gradle", version)
