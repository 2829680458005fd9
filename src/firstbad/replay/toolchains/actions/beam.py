"""The stand-in for erlef/setup-beam, for when the real action cannot reach its downloads."""

import re
from dataclasses import replace

from firstbad.replay.toolchains.actions.programs import setup_program
from firstbad.replay.toolchains.launchers import beside, on_path
from firstbad.replay.toolchains.setup_step import Provided, SetupStep
from firstbad.replay.toolchains.tools import Installation, Tool, find_or_nearest
from firstbad.replay.toolchains.versions import VersionRange, dotted, version_in, version_range

_SAY_RELEASE = (
    'io:put_chars(element(2, file:read_file(filename:join([code:root_dir(), "releases", '
    'erlang:system_info(otp_release), "OTP_VERSION"])))), halt().'
)
ERLANG = Tool("Erlang/OTP", ("erl",), "erlang", ("-noshell", "-eval", _SAY_RELEASE), series=1)
ELIXIR = Tool(
    "Elixir",
    ("elixir",),
    "elixir",
    parse=lambda program, said: Installation(program, version_in(said.rpartition("Elixir ")[2]) or ()),
)


def setup_beam(step: SetupStep) -> Provided:
    provided, otp = Provided(), _wanted(step, "erlang", "otp-version")
    if otp:
        erlang = find_or_nearest(step, ERLANG, otp)
        programs = beside(erlang.program, "erl", "erlc", "escript", "epmd", "dialyzer", "ct_run")
        provided = on_path(step, programs, outputs={"otp-version": f"OTP-{dotted(erlang.version)}"})
    if wanted := _wanted(step, "elixir", "elixir-version"):
        # Code that was compiled for a newer OTP does not load, so conda-forge must choose for the job's.
        tool = replace(ELIXIR, extras=(f"erlang {dotted(erlang.version[:1])}.*",) if otp else ())
        elixir = find_or_nearest(step, tool, wanted)
        programs = beside(elixir.program, "elixir", "elixirc", "iex", "mix", *(() if otp else ("erl",)))
        provided = provided.then(
            on_path(step, programs, outputs={"elixir-version": f"v{dotted(elixir.version)}"})
        )
        for name in ("hex", "rebar"):
            install = ("mix", f"local.{name}", "--force")
            if step.boolean(f"install-{name}", True) and step.after(provided).execute(*install).code != 0:
                step.go_without(name)
    for name in ("rebar3", "gleam"):
        if version := step.input(f"{name}-version").removesuffix("false"):
            provided = provided.then(setup_program(name, step.with_inputs({"version": version})))
    return provided


def _wanted(step: SetupStep, name: str, given: str) -> VersionRange | None:
    text = step.versions(name, given, "version-file")[0]
    return version_range(name, re.sub(r"(?i)^otp-|-otp-.*", "", text)) if text not in ("", "false") else None
