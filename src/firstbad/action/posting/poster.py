"""Carries out the writing half of a plan. The summary and outputs get the answer even if GitHub refuses it."""

from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import replace
from functools import partial

from firstbad.action import releases
from firstbad.action.console import SUMMARY_LIMIT
from firstbad.action.context import ActionContext
from firstbad.action.marker import Record, digests
from firstbad.action.plan import Plan, Revision
from firstbad.action.posting.culprit_pull import culprit_pull
from firstbad.action.posting.revisions import green_tip, revise
from firstbad.errors import FirstbadError
from firstbad.github.errors import ApiError, Locked, Unavailable
from firstbad.github.types import Post, Pull
from firstbad.model import Status
from firstbad.report.markdown import comment
from firstbad.report.markdown.context import Context
from firstbad.report.messages import action_log as log
from firstbad.report.messages import action_posts as posts
from firstbad.result import Result

BODY_LIMIT = 64_000  # Leaves room for the lines that later runs add.
MOST_CHECKS = 10  # That a release's issue remembers beside its own.


class Poster:
    """Keeps one post up to date, from "searching" to the culprit to its explanation."""

    def __init__(self, action: ActionContext, plan: Plan) -> None:
        self._action, self._console, self._plan = action, action.console, plan
        self._record = plan.record or Record("answer", "")
        self._post: Post | None = None
        self._pulls: dict[str, Pull | None] = {}
        self._warned: set[str] = set()
        self._locked: set[int] = set()
        self._context = Context(
            repository_url=action.runner.repository_url,
            run_url=action.runner.run_url(plan.search.run if plan.search else 0),
            search_url=action.runner.run_url(action.runner.run_id),
            limit=BODY_LIMIT,
            secrets=action.inputs.secrets,
        )

    def announce(self) -> None:
        search, thread = self._plan.search, self._plan.thread
        if search and thread and (thread.comment or thread.label):
            with suppress(ApiError):  # If it matters, posting the answer will say so.
                self._write(posts.searching(*search.ends).render, thread.number)

    def revise(self, revisions: Iterable[Revision]) -> None:
        for revision in revisions:
            with self._warning(log.REPORT_NOT_UPDATED):
                if (own := revise(self._action, revision)) is None:
                    continue
                post, record = own
                self._console.say(log.UPDATED.format(url=post.url))
                if revision.change == "again":
                    known = {"status": record.status, "culprit": record.culprit, "parent": record.parent}
                    self._console.output({**known, "dependency": record.dependency, "comment-url": post.url})
                    self._console.summarise(post.body)

    def reply(self, reply: posts.Notice) -> None:
        self._console.say(" ".join((reply.summary, *reply.sentences)))
        self._console.summarise(reply.render(self._context))
        if self._plan.thread:
            with self._warning(log.REPLY_NOT_POSTED):
                self._write(reply.render, self._plan.thread.number)

    def record_baseline(self) -> None:
        """In an issue that is closed at once, and reopened by the first slowdown."""
        self._write(posts.baseline(self._plan.reason).render, None, posts.BASELINE_TITLE, state="closed")

    def preview(self, result: Result) -> None:
        """The culprit, while the runs that explain it go on."""
        context, self._context = self._context, replace(self._context, explaining=True)
        with self._warning(log.CULPRIT_NOT_POSTED):
            self._publish(result)
        self._context = context

    def deliver(self, result: Result) -> None:
        with self._warning(log.ANSWER_NOT_POSTED):
            self._publish(result)
        self._console.summarise(self._render(result, replace(self._context, limit=SUMMARY_LIMIT)))

    def finish(self) -> None:
        if post := self._post:
            self._console.output({"comment-url": post.url})
            if post.author and Record.of(post.body) and not self._action.own_posts.recognise(post):
                self._console.warn(log.UNKNOWN_AUTHOR.format(author=post.author))
        if (thread := self._plan.thread) and thread.label:
            with self._warning(log.LABEL_NOT_REMOVED):
                self._action.api.remove_label(thread.number, thread.label)

    def _publish(self, result: Result) -> None:
        is_fix = bool(self._plan.search and self._plan.search.fix)
        if is_fix and not self._plan.thread:
            return
        plan, pull = self._plan, self._pull_of(result)
        if plan.only_if_bad and not self._is_news(result):
            if result.status is Status.BAD_PASSES:
                bad, key = self._record.bad, self._record.key
                self.revise(Revision(place, "fixed", bad, key) for place in plan.fixed_if_good)
            return
        self._record = self._updated(result)
        self._context = replace(
            self._context,
            pull_request=pull.number if pull else None,
            ping=pull.author if pull and self._action.inputs.ping and not is_fix else "",
        )
        on = pull.number if pull and self._record.kind != "baseline" else None
        number = plan.thread.number if plan.thread else on
        try:
            post = self._answer(result, None if number in self._locked else number)
        except Locked:
            if number is None or number in self._locked:
                raise
            self._console.say(log.LOCKED.format(number=number))
            self._locked.add(number)
            if plan.thread:  # Its key only tells apart the posts of one conversation.
                self._record = replace(self._record, key=f"{self._record.key} on {number}")
            self._post = None
            post = self._answer(result, None)
        moved = post and plan.earlier != post.place and post.url.startswith(("https://", "http://"))
        if post and plan.earlier and moved and not self._context.explaining:
            with self._warning(log.REPORT_NOT_UPDATED):  # An unfinished search's post gives way.
                self._action.api.edit(
                    plan.earlier, "closed", body=posts.ANSWERED_ELSEWHERE.format(url=post.url)
                )

    def _answer(self, result: Result, number: int | None) -> Post | None:
        """In a comment on that issue or pull request, or else in an issue of our own."""
        if self._record.releases:
            self._join_release_issue()
        is_fixed = all(one.fixed for one in self._record.each_check)
        self._context = replace(self._context, fixed_by=self._record.fixed if is_fixed else "")
        if is_fixed and not (number or self._post or self._plan.earlier):
            self._console.say(log.GREEN_AGAIN)
            return None
        state = "closed" if is_fixed else "open"
        return self._write(partial(self._render, result), number, comment.title(result), state)

    def _join_release_issue(self) -> None:
        """A release has one issue, whichever checks it breaks, and even if that was closed."""
        record = self._record
        with suppress(Unavailable):
            if own := self._action.own_posts.issue_about(record.releases):
                others = [one for one in own.record.each_check if one.key != record.key and not one.fixed]
                known = dict.fromkeys((*record.releases, *own.record.releases))
                self._post = own.post
                self._record = replace(
                    record,
                    releases=tuple(known)[: releases.MOST_RELEASES],
                    also=tuple(replace(one, hunted=()) for one in others[:MOST_CHECKS]),
                )

    def _render(self, result: Result, context: Context) -> str:
        checks = [(one.check.workflow, one.check.job) for one in self._record.also]
        added = [posts.also_broken(checks)] if checks else []
        has_files = result.steps or result.predicate
        if has_files and not self._keeps_files():
            added.append(posts.FILES_NOT_KEPT)
        elif has_files and context.search_url:  # The upload comes later, so its own address is not known.
            context = replace(context, artifact_url=f"{context.search_url}#artifacts")
        ending = "".join(f"\n{line}\n" for line in added)
        return comment.render(result, replace(context, limit=context.limit - len(ending.encode()))) + ending

    def _keeps_files(self) -> bool:
        """Unless our job is seen to upload nothing. In several jobs, the files came here as an artifact."""
        job = self._action.own_job if self._action.inputs.phase == "all" else None
        return not (job and job.steps) or any("upload" in step.uses or step.is_local for step in job.steps)

    def _is_news(self, result: Result) -> bool:
        """For a benchmark, noise is not, nor is a search that ended before it saw the number move."""
        if self._record.kind != "baseline":
            return result.status is not Status.BAD_PASSES
        if result.status is Status.INCOMPLETE:
            return result.metric is not None
        return result.status not in (Status.BAD_PASSES, Status.FLAKY)

    def _updated(self, result: Result) -> Record:
        record, fixed = self._record, ""
        if record.kind == "breakage":
            with suppress(ApiError):
                fixed = green_tip(self._action, record)
        tests = [*result.tests, *(test for further in result.more for test in further.tests)]
        return replace(
            record,
            good=record.good or (result.good.sha if result.good and result.culprit else ""),
            failing=record.failing or digests(tests),
            status=result.status,
            culprit=result.culprit.sha if result.culprit else "",
            parent=result.parent.sha if result.parent else "",
            fixed=fixed,
            dependency=releases.dependency(result),
            releases=releases.at_fault(result) if record.kind == "breakage" else (),
        )

    def _pull_of(self, result: Result) -> Pull | None:
        sha = result.culprit.sha if result.culprit else ""
        if sha and sha not in self._pulls:
            self._pulls[sha] = None
            with self._warning(log.PULL_NOT_FOUND):
                self._pulls[sha] = culprit_pull(self._action, self._plan, sha, result.merge)
        return self._pulls.get(sha)

    def _write(
        self, render: Callable[[Context], str], number: int | None, title: str = "", state: str = "open"
    ) -> Post:
        api, thread = self._action.api, self._plan.thread
        old = self._existing(number)
        body = render(replace(self._context, marker=self._record.marker, previous=old.body if old else ""))
        if old and old.place.comment:
            self._post = api.edit(old.place, body=body)
        elif old:
            self._post = api.edit(old.place, state, body=body, title=title)
        elif number:
            self._post = api.comment(number, body, on_pull=thread.is_pull if thread else True)
        else:
            self._post = api.open_issue(title, body)
            if state == "closed":
                api.edit(self._post.place, state)
        return self._post

    def _existing(self, number: int | None) -> Post | None:
        """Read afresh: people tick boxes, and another run may have posted while we searched."""
        own_posts, key = self._action.own_posts, self._record.key
        if place := self._post.place if self._post else None if number else self._plan.earlier:
            with suppress(Unavailable):
                return self._action.api.read(place)
        with suppress(Unavailable):
            own = own_posts.comment_with(key, number) if number else own_posts.issue_with(key, "open")
            return own and own.post
        return self._post  # Posting may be allowed all the same, and else names the permission.

    @contextmanager
    def _warning(self, consequence: str) -> Iterator[None]:
        """A failed request is a warning, given once."""
        try:
            yield
        except ApiError as error:
            if str(error) not in self._warned:
                self._warned.add(str(error))
                search, event = self._plan.search, self._action.runner.event_name
                read_only = error.status == 403 and search and search.fork and event == "pull_request"
                why = FirstbadError(log.FORK_CANNOT_WRITE) if read_only else error
                self._console.warn(f"{consequence} {why}")
                self._console.summarise(posts.about(why, consequence).render())
