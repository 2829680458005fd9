"""The runner's `nvm`, for the commands with which jobs pick a Node. It gives the same Nodes as setup-node."""

import contextlib
import os
import re
from pathlib import Path

from firstbad.replay.toolchains.actions.node import setup_node
from firstbad.replay.toolchains.launchers import add_to_profile
from firstbad.replay.toolchains.setup_step import WINDOWS, Provided, SetupStep
from firstbad.report.reasons.toolchains import SetupTask, ToolProblem
from firstbad.sandbox.interfaces import RunAgain

_OTHER_COMMAND = "other-command"
# `have` links to the programs of each version, under its name with `_` for `/`. `lacked` names the others.
_NVM_SH = f"""nvm() {{
  local verb=$1 name= word
  for word in "${{@:2}}"; do
    case $word in --lts) name='lts/*' ;; --lts=*) name=lts/${{word#*=}} ;; -*) ;; *) name=$word ;; esac
  done
  case $verb in
    install|i|use|which|alias) ;;
    ls|list|current|version|-v|--version) node -v || true; return ;;
    *) true > "$NVM_DIR/lacked/{_OTHER_COMMAND}"; return 127 ;;
  esac
  [ -n "$name" ] || name=$(tr -d '[:space:]' < .nvmrc) || return
  case $name in current|system) [ "$verb" != which ] || command -v node; return ;; esac
  name=${{name//\\//_}}
  local folder=$NVM_DIR/have/$name
  [ -e "$folder" ] || {{ true > "$NVM_DIR/lacked/$name"; return 3; }}
  folder=$(readlink "$folder")
  case $verb in
    which) echo "$folder/node" ;;
    alias) ln -sfn "$folder" "$NVM_DIR/have/$2" ;;
    *) export PATH="$folder:$PATH" NVM_BIN="$folder" ;;
  esac
  case $verb in install|i)
    [[ -e $NVM_DIR/have/default && " $* " != *" --default "* ]] || ln -sfn "$folder" "$NVM_DIR/have/default" ;;
  esac
}}
[ ! -e "$NVM_DIR/have/default" ] || nvm use default"""
_WRITE = 'mkdir -p "$1/have" "$1/lacked" && printf "%s\\n" "$2" > "$1/nvm.sh"'


class Nvm:
    """One for a whole search. A run that asks for a new version is made again, with it."""

    def __init__(self) -> None:
        self._wanted: set[str] = set()
        self._given: dict[Path, tuple[Path, set[str]]] = {}  # For each install, its folder and its versions.

    def prepare(self, step: SetupStep, script: str) -> Provided:
        self._given.pop(step.run.state, None)
        if WINDOWS or not re.search(r"\bnvm\b|\bNVM_DIR\b", script):
            return Provided()
        folder, names = Path(step.env["HOME"], ".nvm"), set(self._wanted)
        step.check(SetupTask.RUN, "nvm", "sh", "-c", _WRITE, "sh", folder, _NVM_SH)
        add_to_profile(step, '. "$NVM_DIR/nvm.sh"')
        for name in names:
            step.check(SetupTask.RUN, "nvm", "ln", "-s", _programs(step, name), folder / "have" / name)
        self._given[step.run.state] = folder, names
        return Provided(env={"NVM_DIR": str(folder)})

    def install_called(self, step: SetupStep) -> None:
        """Raises `RunAgain`, or `Untestable` when the step asked for what cannot be had."""
        if not (given := self._given.get(step.run.state)):
            return
        lacked: set[str] = set()
        with contextlib.suppress(OSError):
            lacked = set(os.listdir(given[0] / "lacked")) - given[1]
        if _OTHER_COMMAND in lacked:
            raise ToolProblem.ONLY_ON_RUNNER.unobtainable("nvm")
        for name in lacked:
            _programs(step, name)
            self._wanted.add(name)
        if lacked:
            raise RunAgain


def _programs(step: SetupStep, name: str) -> str:
    version = "node" if name == "stable" else name.replace("_", "/")
    return setup_node(step.with_inputs({"node-version": version})).path[-1]
