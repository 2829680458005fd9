"""The one search of every mode, in order: the bad end, CI's log, the good end, shortcuts, and the proved culprit."""

from firstbad.conclusions import Incomplete, Refused
from firstbad.errors import Stopped, Unsupported
from firstbad.git.repo import GitError
from firstbad.hunt import ends
from firstbad.hunt.culprits import find_culprit
from firstbad.hunt.fixes.ends import prove_mended
from firstbad.hunt.modes.mode import Misled, Mode, Undone
from firstbad.hunt.proof.ci_log import match_log
from firstbad.hunt.runs.target import Answer
from firstbad.hunt.shortcuts import choose_shortcuts
from firstbad.report.errors import search as errors
from firstbad.report.messages import search as messages


def drive(mode: Mode) -> Answer:
    session, target = mode.session, mode.first_target()
    prove_good = prove_mended if target.finds_fix else ends.prove_good
    try:
        while True:
            try:
                for phase in (type(mode).read_bad_end, match_log, prove_good, choose_shortcuts):
                    step = phase(mode, target)
                    if isinstance(step, Answer):
                        return step
                    target = step
                return find_culprit(mode, target)
            except Misled:
                session.note(messages.MISLED)
                target = target.without_shortcuts()
            except Undone:
                session.start_again()
                target = mode.first_target()
    except Stopped as stop:
        return Answer(target, Incomplete(stop, session.suspects(target)))
    except Unsupported as error:
        return Answer(target, Refused(error))
    except GitError:
        if not session.dispatcher.interrupted:
            raise
        # Ctrl-C reached git too.
        return Answer(target, Incomplete(errors.interrupted(), session.suspects(target)))
