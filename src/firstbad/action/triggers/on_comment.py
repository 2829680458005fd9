"""A `/bisect` comment: what it points at, and what its arguments change."""

from contextlib import suppress
from dataclasses import replace

from firstbad.action.context import ActionContext
from firstbad.action.marker import MARKER_START, CheckName, Record
from firstbad.action.plan import Plan, PlannedSearch, Thread
from firstbad.action.triggers import answer, benchmark, find_failure, find_fix, searches
from firstbad.action.triggers.slash_command import Command, RunLink, find_command, read_command
from firstbad.errors import FirstbadError
from firstbad.github.errors import ApiError
from firstbad.github.types import Post, login
from firstbad.report.errors import action as errors
from firstbad.report.messages import action_log as log
from firstbad.report.messages import action_posts as posts
from firstbad.request import Hints, JobVersions


def plan_comment(action: ActionContext) -> Plan:
    with action.runner.reading_event() as event:
        comment, issue = event["comment"], event["issue"]
        body = comment.get("body") or ""
        arguments = find_command(body)
        if arguments is None or event.get("action", "created") != "created" or body.startswith(MARKER_START):
            return Plan(log.NO_COMMAND)
        thread = Thread(issue["number"], issue.get("pull_request") is not None, comment["id"])
        post, author = Post.of_issue(issue), login(comment) or login(event, "sender")
    return answer.asked_by(action, author, thread, lambda: _plan(action, arguments, post, thread))


def _plan(action: ActionContext, arguments: str, issue: Post, thread: Thread) -> Plan:
    try:
        command = read_command(arguments)
    except FirstbadError as error:
        return Plan(reply=posts.usage(error))
    if not (thread.is_pull or (issue.author and issue.body)):
        with suppress(ApiError):
            issue = action.api.read(issue.place)
    own = action.own_posts.recognise(issue)
    if command.accept:
        return benchmark.plan_accept(own)
    if command.fix or action.inputs.options.find_fix:
        red = _repeated(action, own.record, command.job) if own and own.record.bad else None
        red = _linked(action, command.link, command, look_back=False) if command.link else red
        return Plan(search=find_fix.search_for_fix(action, command, red))
    if command.link:
        search = _linked(action, command.link, command)
    elif thread.is_pull:
        search = searches.in_pull(action, action.api.pull(thread.number), command.job)
    elif own and own.record.bad:
        search = _repeated(action, own.record, command.job)
    else:
        search = searches.on_branch(action, action.default_branch, command)
    return Plan(search=_with_arguments(action, search, command))


def _linked(action: ActionContext, link: RunLink, command: Command, look_back: bool = True) -> PlannedSearch:
    if link.repository.lower() != action.runner.repository.lower():
        raise errors.foreign_run(repository=link.repository)
    run = action.api.run(link.run)
    run = replace(run, attempt=link.attempt or run.attempt)
    red = find_failure.of_run(action, run, command.job or link.job or "")
    if not look_back:
        return replace(red.search(""), fork=run.fork)
    if run.event != "pull_request":
        return red.search("" if command.good else None)
    return searches.from_merge_base(action, red.search(""), searches.resolve(action, action.default_branch))


def _repeated(action: ActionContext, record: Record, job: str) -> PlannedSearch:
    if record.kind == "baseline" and not action.inputs.options.measures:
        raise errors.no_benchmark()
    if not (record.check.workflow or action.inputs.command):
        raise errors.no_command()
    action.fetch(record.bad)
    good = record.good if record.good and action.clone.obtain(record.good) else ""
    check = CheckName(record.check.workflow, job) if job and record.check.workflow else record.check
    context = {"event_name": "push", "ref": f"refs/heads/{record.branch}", "ref_name": record.branch}
    hints = Hints(
        tests=record.hunted, ci_failed=bool(record.run), green=JobVersions(started=record.good_run_at)
    )
    return PlannedSearch(record.bad, good, check, context, hints, run=record.run)


def _with_arguments(action: ActionContext, search: PlannedSearch, command: Command) -> PlannedSearch:
    """A typed id can name a fork's commit, since GitHub serves those from this repository too."""
    if command.flaky and (action.inputs.options.measures or action.inputs.options.image):
        raise errors.flaky_without_tests()
    good, bad = (ref and searches.resolve(action, ref) for ref in (command.good, command.bad))
    foreign = any(sha and not action.clone.is_published(sha) for sha in (good, bad))
    if bad and bad != search.bad:
        search = replace(search, bad=bad, hints=Hints(), run=0, base="", source="", source_base="")
    return replace(
        search,
        good=good or search.good,
        base="" if good else search.base,
        hints=replace(search.hints, tests=command.tests or search.hints.tests),
        flaky=command.flaky,
        fork=search.fork or foreign,
    )
