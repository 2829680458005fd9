"""Actions and reusable workflows that cannot be fetched, read or run."""

from enum import Enum, StrEnum

from firstbad.errors import FirstbadError, Unsupported, Untestable
from firstbad.report.messages.plan import Advice
from firstbad.report.messages.toolchains import USE_HOST


class FetchProblem(StrEnum):
    TOO_LARGE = "its files are past the limit of {} MiB"
    TIMED_OUT = "the server did not send it within {} seconds"
    NO_COMMIT = "the server has no such commit"
    NEEDS_LOGIN = "the repository is private or does not exist"
    NOT_ASKED = "nothing is fetched for this plan"
    UNKNOWN = "git gave no reason"


class NotFetched(Unsupported):
    def __init__(self, name: str, why: str, offline: bool = False, server: str = "") -> None:
        """`offline`: this machine has no way to GitHub, which says nothing against the name."""
        where = f" from {server}" if server else ""
        super().__init__(f"`{name:.200}` could not be fetched{where}: {why}.", Advice.COMMAND)
        self.offline = offline


class ActionFault(Enum):
    BAD_NAME = "`{uses:.200}` is not of the form OWNER/REPO[/PATH]@REF."
    NO_WORKFLOW = "`{uses}` names no file of that repository."
    NO_FILE = "`{uses}` has no action.yml."
    UNREADABLE = "`{uses}` is broken: {error.cause}"
    NO_KIND = "`{uses}` is broken: its action.yml has no `runs.using`."
    UNKNOWN_KIND = "`{uses}` is broken: `{using:.60}` is not a kind of action."
    NO_SETTING = "`{uses}` is broken: its action.yml has no `runs.{key}`."
    NO_PROGRAM = "`{uses}` is broken: it has no file `{file:.200}`."
    BAD_ARGUMENTS = "`{uses}` is given `args` with an unclosed quote."

    def error(self, **values: object) -> FirstbadError:
        return FirstbadError(self.value.format(**values))


def needs_token(step: str, uses: str, advice: Advice) -> Unsupported:
    return Unsupported(
        f"Step `{step}` failed: `{uses}` asks for a token, and a replay gives it none.",
        advice,
        "To let it have one, give `--env GITHUB_TOKEN=VALUE`, which tested code can read too.",
    )


def action_fails(
    step: str, uses: str, reason: Untestable | None = None, needs_host: bool = False
) -> Unsupported:
    how = f": {reason}" if reason else ""
    return Unsupported(
        f"The action `{uses}` of step `{step}` failed here{how}.", USE_HOST if needs_host else Advice.SKIP
    )


def image_not_pulled(image: str, why: str) -> Unsupported:
    return Unsupported(f"The image `{image}` of a Docker action could not be pulled: {why}.", Advice.SKIP)


def no_node(step: str, uses: str) -> Unsupported:
    return Unsupported(
        f"Step `{step}` needs Node to run `{uses}`, and none could be found or installed.",
        "Install Node.",
        Advice.SKIP,
    )
