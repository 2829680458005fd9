"""actions/setup-dotnet: what the real action needs without root, and a stand-in for when it cannot download."""

import re
from pathlib import Path

from firstbad.replay.toolchains.setup_step import Provided, SetupStep
from firstbad.replay.toolchains.sudo import install_from_debian
from firstbad.replay.toolchains.tools import Tool, find
from firstbad.replay.toolchains.versions import dotted, version_range
from firstbad.report.messages.toolchains import ToolNote

DOTNET = Tool(".NET", ("dotnet",), "dotnet")


def without_root(step: SetupStep) -> Provided:
    """By default the real action installs to /usr/share. Each SDK has a folder there, so commits can share it."""
    install_from_debian(step, "libicu-dev")  # The library's own package has its version in its name.
    folder: Path = step.once("dotnet", lambda: step.shared_folder("dotnet"))
    return Provided(env={"DOTNET_INSTALL_DIR": str(folder)})


def setup_dotnet(step: SetupStep) -> Provided:
    """One SDK, the newest that the step names. Projects for an older runtime run on its own."""
    asked = step.versions("dotnet", "dotnet-version", "global-json-file", "global.json")
    ranges = [version_range(".NET", re.sub(r"\.[0-9]xx$", "", text)) for text in asked]
    sdk = find(step, DOTNET, max(ranges, key=lambda wanted: wanted.choices))
    if len(asked) > 1 or not asked[0]:
        step.report(ToolNote.ONE_DOTNET.format(dotted(sdk.version)))
    root = str(sdk.program.resolve().parent)
    env = {"DOTNET_ROOT": root, "DOTNET_ROLL_FORWARD": "Major", "DOTNET_CLI_TELEMETRY_OPTOUT": "1"}
    tools = f"{step.env.get('HOME', root)}/.dotnet/tools"
    return Provided((root, tools), env, {"dotnet-version": dotted(sdk.version), "cache-hit": "false"})
