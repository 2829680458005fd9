"""The stand-in for ruby/setup-ruby, whose own builds run only on Ubuntu and from a folder of root's."""

import json
import os
import re
import shlex
from dataclasses import replace
from functools import partial
from pathlib import Path

from firstbad.replay.toolchains.launchers import beside, on_path, write_launcher
from firstbad.replay.toolchains.setup_step import WINDOWS, Provided, SetupStep
from firstbad.replay.toolchains.tools import Installation, Tool, find_or_nearest, parse_identity
from firstbad.replay.toolchains.version_file import read_versions
from firstbad.replay.toolchains.versions import NEWEST, VersionRange, version_range
from firstbad.report.messages.toolchains import ToolNote
from firstbad.report.reasons.toolchains import SetupTask, ToolProblem
from firstbad.sandbox.shell import posix_shell

VERSION_FILES = (".ruby-version", ".tool-versions", "mise.toml")
FILES = (*VERSION_FILES, "Gemfile", "Gemfile.lock", "gems.rb", "gems.locked")
_PROGRAMS = ("ruby", "gem", "bundle", "bundler", "rake", "irb", "erb", "rdoc", "ri", "racc", "rbs", "rdbg")
_BUILD_TOOLS = "cc c++ gcc g++ cpp ar as ld nm objcopy objdump ranlib strip pkg-config"


RUBY = Tool(
    "Ruby",
    ("ruby",),
    "ruby",
    ("--disable-gems", "-rrbconfig", "-e", "puts [RUBY_ENGINE, RUBY_VERSION, RbConfig.ruby].join('|')"),
    partial(parse_identity, "ruby"),
    tool_cache_name="Ruby",
    manager_folders=(
        "$RBENV_ROOT/versions/*",
        ".rbenv/versions/*",
        ".rubies/*",
        ".rvm/rubies/*",
        ".asdf/installs/ruby/*",
        ".local/share/mise/installs/ruby/*",
    ),
    log_name="ruby",
)


def setup_ruby(step: SetupStep) -> Provided:
    step = replace(step, workspace=step.workspace / step.input("working-directory"))
    ruby = find_or_nearest(step, RUBY, _wanted(step))
    gems = step.private_folder("gems")
    downloads = step.once("bundler", lambda: step.shared_folder("bundler"))
    env = {"GEM_HOME": str(gems), "BUNDLE_USER_CACHE": str(downloads), "BUNDLE_GLOBAL_GEM_CACHE": "true"}
    env["GEMRC"] = str(gems / "gemrc")  # conda-forge's own would send every commit's gems to one folder.
    with open(env["GEMRC"], "x", encoding="utf-8") as file:
        json.dump({"gemhome": str(gems), "gem": "--no-document"}, file)
    outputs = {"ruby-prefix": str(ruby.program.parent.parent)}
    provided = on_path(step, beside(ruby.program, *_PROGRAMS), env, outputs)
    provided = _compilers(step, ruby).then(provided).then(Provided((str(gems / "bin"),)))
    _bundle(step.after(provided))
    return provided


def bundle_script(folder: str) -> str:
    """What `bundler-cache` amounts to, as shell. `folder` is a shell word."""
    return f"""cd {folder} || exit
gemfile=${{BUNDLE_GEMFILE:-Gemfile}} && lock=$gemfile.lock
[ -e "$gemfile" ] || [ -n "$BUNDLE_GEMFILE" ] || gemfile=gems.rb lock=gems.locked
[ -e "$gemfile" ] || exit 0
bundle config --local path "$PWD/vendor/bundle" || exit
[ ! -e "${{BUNDLE_LOCKFILE:-$lock}}" ] || bundle config --local deployment true || exit
bundle install --jobs 4"""


def _wanted(step: SetupStep) -> VersionRange:
    text = step.input("ruby-version")
    if text in ("", "default", *VERSION_FILES):
        files = (text,) if text in VERSION_FILES else VERSION_FILES
        text = next((found for name in files for found in read_versions(step.workspace, name, "ruby")), "")
    if text == "ruby":
        return NEWEST
    if re.match(r"[a-z]", text := text.removeprefix("ruby-")):  # JRuby, TruffleRuby, or a build of `head`.
        raise ToolProblem.ONLY_ON_RUNNER.unobtainable(step.input("ruby-version")[:60] or text[:60])
    return version_range("Ruby", text)


def _compilers(step: SetupStep, ruby: Installation) -> Provided:
    """conda-forge's Ruby builds extensions with compilers of its own names, which stand for this machine's."""
    if WINDOWS or not ruby.prefix:
        return Provided()

    def link() -> Path:
        ask = (ruby.program, "--disable-gems", "-rrbconfig", "-e", "puts RbConfig::CONFIG['CC']")
        start = re.search(r"[\w.-]+-(?=g?cc\b|clang\b)", step.check(SetupTask.START, "Ruby", *ask))
        folder = step.shared_folder("compilers")
        for name in _BUILD_TOOLS.split() if start else ():
            write_launcher(folder / f"{start and start[0]}{name}", name)
        return folder

    return Provided((str(step.once(("compilers", ruby.program), link)),))


def _bundle(step: SetupStep) -> None:
    """RubyGems stays as it is, since an update would change a Ruby that other commits, or the user, share."""
    if step.input("rubygems") not in ("", "default"):
        step.report(ToolNote.OWN_RUBYGEMS.format(step.input("rubygems")[:30]))
    # Bundler itself changes to the release that a lock file names.
    if asked := re.fullmatch(r"latest|([0-9]+(?:\.[0-9]+)*)", step.input("bundler")):
        version = (
            ("--version", asked[1] if asked[1].count(".") > 1 else f"~> {asked[1]}.0") if asked[1] else ()
        )
        if step.execute("gem", "install", "bundler", *version).code != 0:
            step.go_without(f"Bundler {asked[0]}")
    if step.boolean("bundler-cache"):
        script = bundle_script(shlex.quote(os.fspath(step.workspace)))
        step.check(SetupTask.RUN, "bundle install", posix_shell(), "-c", script)
