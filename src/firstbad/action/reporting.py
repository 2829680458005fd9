"""Carries out the writing half of a plan. The summary and outputs get the answer even if GitHub refuses it."""

import contextlib
from collections.abc import Callable, Iterator
from dataclasses import replace

from firstbad.action import breakage, nightly, revising
from firstbad.action.console import SUMMARY_LIMIT
from firstbad.action.plan import Plan, Reply, Revision, Thread
from firstbad.action.record import Record, digests
from firstbad.action.scene import Scene
from firstbad.git.history import commits_between
from firstbad.github.connection import ApiError
from firstbad.github.types import Place, Post, Pull
from firstbad.model import Status, short
from firstbad.report import markdown
from firstbad.report.markdown import Context
from firstbad.result import Result

BODY_LIMIT = 64_000  # Leaves room for the lines that later runs add.


def acknowledge(scene: Scene, thread: Thread) -> None:
    with contextlib.suppress(ApiError):  # The plan phase may only read, and a reaction is no answer.
        if thread.comment:
            scene.api.react(thread.comment, "eyes")


class Reporter:
    """Keeps one post up to date, from "searching" to the culprit to its explanation."""

    def __init__(self, scene: Scene, plan: Plan) -> None:
        self._scene, self._plan = scene, plan
        self._record = plan.record or Record("answer", "")
        self._post: Post | None = None
        self._pulls: dict[str, Pull | None] = {}
        self._warned: set[str] = set()

    def announce(self) -> None:
        search, thread = self._plan.search, self._plan.thread
        if search and thread and (thread.comment or thread.label):
            start = f"from `{short(search.good)}` to" if search.good else "back from"
            sentence = f"Testing commits {start} `{short(search.bad)}`. This comment will hold the answer."
            with contextlib.suppress(ApiError):  # If it matters, posting the answer will say so.
                self._write(lambda context: markdown.notice("Searching…", sentence, context=context))

    def revise_earlier_posts(self) -> None:
        for revision in self._plan.revisions:
            self._revise(revision)

    def reply(self, reply: Reply) -> None:
        def text(context: Context) -> str:
            return markdown.notice(reply.headline, *reply.sentences, context=context, block=reply.block)

        self._scene.console.say(" ".join((f"{reply.headline}.", *reply.sentences)))
        self._scene.console.summarise(text(self._context()))
        if self._plan.thread:
            with self._tolerant("The reply could not be posted; it is in the step summary."):
                self._write(text)

    def record_baseline(self) -> None:
        """In an issue that is closed at once, and reopened by the first slowdown."""

        def text(context: Context) -> str:
            keep = "This issue stores that commit, and is reopened when the benchmark gets worse."
            return markdown.notice("Benchmark baseline", self._plan.reason, keep, context=context)

        self._write(text, title="firstbad: benchmark baseline", close=True)

    def preview(self, result: Result) -> None:
        """The culprit, while the runs that explain it go on."""
        with self._tolerant("The culprit could not be posted."):
            self._publish(result, explaining=True)

    def deliver(self, result: Result) -> None:
        context = self._context()
        with self._tolerant("The answer could not be posted; it is in the step summary."):
            context = self._publish(result, explaining=False)
        self._scene.console.summarise(
            markdown.render(result, replace(context, limit=SUMMARY_LIMIT, marker=""))
        )

    def finish(self) -> None:
        thread = self._plan.thread
        if post := self._post:
            self._scene.console.output({"comment-url": post.url})
            if post.author and Record.of(post.body) and not self._scene.ledger.entry(post):
                self._scene.console.warn(
                    f"Later runs will not know this post as ours. Set `bot: {post.author}`."
                )
        if thread and thread.label:
            with self._tolerant("The label could not be taken off."):
                self._scene.api.remove_label(thread.number, thread.label)

    def _revise(self, revision: Revision) -> None:
        console = self._scene.console
        with self._tolerant("An earlier report could not be updated."):
            if entry := revising.revise(self._scene, revision):
                post, record = entry
                console.say(f"Updated {post.url}")
                if revision.change == "again":
                    known = {"status": record.status, "culprit": record.culprit, "parent": record.parent}
                    console.output({**known, "comment-url": post.url})
                    console.summarise(post.body)

    def _publish(self, result: Result, *, explaining: bool) -> Context:
        plan, record = self._plan, self._record
        pull = self._pull_of(result)
        context = replace(
            self._context(),
            pull_request=pull.number if pull else None,
            ping=pull.author if pull and self._scene.inputs.ping else "",
            explaining=explaining,
        )
        if plan.only_if_bad and not self._is_news(result):
            for place in plan.fixed_if_good if result.status is Status.BAD_PASSES else ():
                self._revise(Revision(place, "fixed", record.bad))
            return context
        self._record = record = self._updated(result)
        context = replace(context, fixed_by=record.fixed)
        on = pull.number if pull and record.kind != "baseline" else None
        if record.fixed and not (on or self._post or plan.earlier):
            self._scene.console.say("The branch is green again, so no issue is opened.")
            return context
        post = self._write(
            lambda given: markdown.render(
                result, replace(context, marker=given.marker, previous=given.previous)
            ),
            title=markdown.title(result),
            pull=on,
            close=bool(record.fixed),
        )
        if plan.earlier and plan.earlier != post.place and not explaining:
            revising.point_to(self._scene, plan.earlier, post)
        return context

    def _is_news(self, result: Result) -> bool:
        return (
            nightly.is_news(result)
            if self._record.kind == "baseline"
            else result.status is not Status.BAD_PASSES
        )

    def _updated(self, result: Result) -> Record:
        record, fixed = self._record, ""
        if record.kind == "breakage":
            with contextlib.suppress(ApiError):
                fixed = breakage.green_tip(self._scene, record)
        tests = [*result.tests, *(test for further in result.more for test in further.tests)]
        return replace(
            record,
            good=record.good or (result.good.sha if result.good and result.culprit else ""),
            failing=record.failing or digests(tests),
            status=result.status,
            culprit=result.culprit.sha if result.culprit else "",
            parent=result.parent.sha if result.parent else "",
            fixed=fixed,
        )

    def _pull_of(self, result: Result) -> Pull | None:
        """The one that brought the culprit in; not an open one that merely contains it."""
        if result.culprit is None:
            return None
        sha = result.culprit.sha
        if sha not in self._pulls:
            self._pulls[sha] = None
            with self._tolerant("The culprit's pull request could not be looked up."):
                pulls = self._scene.api.pulls_of(sha)
                if not any(pull.merged for pull in pulls) and result.merge and result.merge != sha:
                    pulls += self._scene.api.pulls_of(result.merge)
                self._pulls[sha] = next((pull for pull in pulls if pull.merged), None) or self._asked(
                    sha, pulls
                )
        return self._pulls[sha]

    def _asked(self, sha: str, pulls: list[Pull]) -> Pull | None:
        """The pull request that we answer on, if the commit is its own. GitHub lists none for a fork's."""
        search, thread = self._plan.search, self._plan.thread
        if listed := next((pull for pull in pulls if thread and pull.number == thread.number), None):
            return listed
        own = search and search.base and sha in commits_between(self._scene.repo, search.base, search.bad)
        return self._scene.api.pull(search.pull) if search and search.pull and own else None

    def _context(self) -> Context:
        runner, search = self._scene.runner, self._plan.search
        return Context(
            repository_url=runner.repository_url,
            run_url=runner.run_url(search.run if search else 0),
            search_url=runner.run_url(runner.run_id),
            limit=BODY_LIMIT,
            secrets=self._scene.inputs.secrets,
        )

    def _write(
        self, text: Callable[[Context], str], title: str = "", pull: int | None = None, close: bool = False
    ) -> Post:
        api, thread = self._scene.api, self._plan.thread
        number = thread.number if thread else pull
        old = self._existing(number)
        body = text(replace(self._context(), marker=self._record.marker, previous=old.body if old else ""))
        if old and old.place.comment:
            self._post = api.edit(old.place, body=body)
        elif old:
            state = revising.closed(old.place) if close else {"state": "open"}
            self._post = api.edit(old.place, body=body, title=title, **state)
        elif number:
            self._post = api.comment(number, body, on_pull=thread.is_pull if thread else True)
        else:
            self._post = api.open_issue(title, body)
            if close:
                api.edit(self._post.place, **revising.closed(self._post.place))
        return self._post

    def _existing(self, number: int | None) -> Post | None:
        """Read afresh: people tick boxes, and another run may have posted while we searched."""
        ledger, key = self._scene.ledger, self._record.key
        place: Place | None = self._post.place if self._post else None if number else self._plan.earlier
        if place:
            try:
                return self._scene.api.read(place)
            except ApiError as error:
                if not error.withheld:
                    raise
        try:
            entry = ledger.comment_with(key, number) if number else ledger.issue_with(key, "open")
        except ApiError as error:
            if not error.withheld:
                raise
            return self._post  # Posting may be allowed all the same, and else names the permission.
        return entry and entry.post

    @contextlib.contextmanager
    def _tolerant(self, consequence: str) -> Iterator[None]:
        try:
            yield
        except ApiError as error:
            if str(error) not in self._warned:
                self._warned.add(str(error))
                self._scene.console.warn(f"{consequence} {error}")
                self._scene.console.summarise(markdown.notice(consequence, error.cause, *error.next_steps))
