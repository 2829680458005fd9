"""Whether anything outside the repository can be moved back, told without a run."""

from collections.abc import Iterator

from firstbad.ecosystems import installed
from firstbad.git import history
from firstbad.hunt.drift import tools
from firstbad.hunt.runs.session import Session
from firstbad.hunt.runs.target import Target
from firstbad.report.messages import drift as messages
from firstbad.sandbox.shell import scripts_of
from firstbad.text import decode


def can_search(session: Session, target: Target) -> bool:
    is_plain = not (
        session.as_of or session.request.line or session.options.find_fix or session.options.flaky
    )
    return (
        is_plain and target.by_tests and (installs(session, target) or bool(tools.from_logs(session.request)))
    )


def installs(session: Session, target: Target) -> bool:
    """By its words, or by the packages that a failing run left behind."""
    if installed.starts_an_installer(script_of(session, target)):
        return True
    left = (package for seen in session.observations for package in seen.packages)
    return not session.runner.copies_dependencies and any(
        each.name not in installed.COME_WITH_PYTHON for each in left
    )


def script_of(session: Session, target: Target) -> str:
    executor = session.executor(target)
    text = f"{executor.setup_text}\n{executor.command}"
    scripts = (
        history.read_file(session.store, target.bad, path)
        for path in scripts_of(text)
        if path.endswith(".sh")
    )
    return "\n".join([text, *map(decode, filter(None, scripts))])


def advice_on_copies(session: Session, since: float) -> Iterator[str]:
    """The command uses the checkout's packages as they are. Their folders' times say which came since."""
    for folder in session.runner.copied_folders[:1]:
        assert session.repo.root
        found = list(installed.in_folders([(session.repo.root / folder.path).resolve()]))
        times = {each: each.path.stat().st_mtime for each in found if each.path}
        late = sorted((each for each in times if times[each] > since), key=times.__getitem__, reverse=True)
        names = [f"{each.title} {each.version}" for each in late]
        yield messages.uses_copies(folder.path, names, len(found), folder.install_line)
