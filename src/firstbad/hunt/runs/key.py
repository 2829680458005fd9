"""All that could change a run's verdict, besides its commit. A recorded run is reused only under an equal key."""

import hashlib
import json
from collections.abc import Mapping
from dataclasses import dataclass, replace

from firstbad.hunt.runs.target import Target
from firstbad.judges.settings import ByNumber, ByPicture, ByTests
from firstbad.model import Failure
from firstbad.packages import AsOf
from firstbad.request import CommandCheck, Request


@dataclass(frozen=True)
class Conditions:
    """The part that is the same for a whole search."""

    check: str  # A digest of the command or job, the set-up, the reset command and the overlays.
    env: str  # Of the values of `--env`; empty when there are none.
    timeout: float | None
    sudo: bool

    @classmethod
    def of(cls, request: Request, search: str, actions: Mapping[str, str] | None = None) -> "Conditions":
        options, check = request.options, request.check
        workflow: list[object] = [] if isinstance(check, CommandCheck) else [check.source, check.own_workflow]
        workflow += [versions] if workflow and (versions := _toolchains(request)) else []
        workflow += sorted(set(options.skip_step))
        workflow += [sorted(actions.items())] if actions else []
        digest = hashlib.sha256(json.dumps([search, *workflow]).encode()).hexdigest()[:16]
        # The values may be secrets and a journal is passed around, so guessing them must be slow.
        values = json.dumps(sorted(options.env.items())).encode()
        env = hashlib.pbkdf2_hmac("sha256", values, search.encode(), 200_000, 8).hex() if options.env else ""
        return cls(digest, env, options.timeout, options.allow_sudo)


@dataclass(frozen=True)
class RunKey:
    conditions: Conditions
    failure: Failure
    own_workflows: bool
    shortcuts: bool
    by_tests: ByTests | None = None
    by_number: ByNumber | None = None
    by_picture: ByPicture | None = None
    as_of: AsOf | None = None

    @classmethod
    def of(cls, conditions: Conditions, target: Target, as_of: AsOf | None = None) -> "RunKey":
        judge = target.judge
        return cls(
            conditions,
            replace(target.failure, tests=tuple(sorted(target.failure.tests))),
            target.own_workflows,
            target.shortcuts.allowed,
            judge if isinstance(judge, ByTests) else None,
            judge if isinstance(judge, ByNumber) else None,
            judge if isinstance(judge, ByPicture) else None,
            as_of,
        )


def _toolchains(request: Request) -> str:
    """What decides the versions that a replay uses, besides the workflow. Empty when nothing does."""
    red = request.hints.red
    parts = [dict(request.toolchains), dict(red.toolchains), dict(red.earlier_toolchains), red.runner]
    return json.dumps(parts, sort_keys=True) if any(parts) else ""
