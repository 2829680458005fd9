"""What keeps `init` from choosing a workflow."""

from firstbad.errors import FirstbadError


def bad_uses(given: str) -> FirstbadError:
    return FirstbadError(
        f"`--uses` takes OWNER/REPO or OWNER/REPO@REF, not {given[:80]!r}.",
        "Name the copy of firstbad on GitHub that the workflow should run.",
    )


def no_test_workflow() -> FirstbadError:
    return FirstbadError(
        "No workflow in .github/workflows tests, checks or builds anything.",
        "Add one, or bisect from here with `firstbad run -- COMMAND`.",
    )


def only_release_workflows() -> FirstbadError:
    return FirstbadError(
        "No workflow in .github/workflows checks the code without also releasing it.",
        "To watch one all the same, give `--watch FILE`. Its steps that are known to publish are never run.",
    )


def cannot_watch(name: str, known: list[str]) -> FirstbadError:
    advice = f"It has {', '.join(known[:20])}." if known else "Add the workflow first."
    return FirstbadError(f"This repository has no workflow {name[:80]!r} to watch.", advice)
