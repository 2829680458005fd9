"""One commit's workflow, narrowed to the leg and steps that a search replays and the jobs that those need."""

from collections.abc import Sequence
from dataclasses import replace
from functools import cache, partial

from firstbad.errors import FirstbadError
from firstbad.report.messages.plan import Advice, Decision, Handling, Why
from firstbad.request import Options, WorkflowCheck
from firstbad.workflow.expressions.pending import pending
from firstbad.workflow.expressions.values import member
from firstbad.workflow.jobs.choice import choose_leg, choose_steps, rank, settings
from firstbad.workflow.jobs.contexts import run_scope
from firstbad.workflow.jobs.legs import Leg, all_legs, job_legs
from firstbad.workflow.jobs.needs import earlier_legs, last_step_read, outputs_read
from firstbad.workflow.jobs.runners import this_system
from firstbad.workflow.jobs.skips import Skips, read_skips
from firstbad.workflow.plan.bound_step import BoundStep
from firstbad.workflow.plan.decisions import Offer
from firstbad.workflow.plan.job_plan import JobPlan
from firstbad.workflow.steps.artifacts import is_wanted, makes_artifact, uploaded_name
from firstbad.workflow.steps.other_version import has_step, matching_range
from firstbad.workflow.steps.ranges import INSIDE
from firstbad.workflow.syntax.model import Job, Workflow, mapping

MAX_PRODUCERS = 8


class WorkflowPlan:
    def __init__(
        self,
        workflow: Workflow,
        check: WorkflowCheck,
        options: Options,
        offer: Offer,
        skips: Skips | None = None,
    ) -> None:
        """`skips` are those of the plan that this one is another version of."""
        self.workflow = workflow
        self.check = check
        self.system = this_system()
        self._options = options
        self._offer = offer
        self._job_plan = cache(partial(JobPlan, offer=offer))
        # The values of `env` may be secrets, and a plan or a predicate must not hold them.
        scope = run_scope(workflow, self.system, check.github, {name: pending(name) for name in options.env})
        self.scope = scope.extended(
            github=_pending("github", "sha", "workspace", "event_path"),
            runner=_pending("runner", "temp", "tool_cache", "workspace"),
        )
        self.legs = all_legs(workflow, self.scope)
        self.leg = choose_leg(self.legs, check, self.system)
        try:
            _ = self.leg.env
        except FirstbadError as error:
            self.leg = replace(self.leg, error=self.leg.error or error)
        unreadable = self.leg.error or self.leg.job.uses
        if unreadable and check.command:  # The command needs nothing of the job.
            self.leg = job_legs(replace(workflow, data={}), Job(self.leg.job.key, {}, ()), self.scope)[0]
        self.skips = skips or read_skips(() if unreadable else options.skip_step, self.leg, self.legs)
        check = replace(check, step=None) if unreadable else check
        steps = choose_steps(self.leg, check, options.setup, self.skips)
        if steps.last >= 0 and (options.measures or options.image):  # No step fails, so none is to be found.
            steps = steps.ending_at(steps.main_test, steps.inner or ())
        self._steps = steps

    def job(self, failed_step: str | None = None) -> JobPlan:
        """The chosen job, as far as the step that failed at the bad end once that is known."""
        found = failed_step and self._steps.inner is None and self._steps.following(failed_step.split(INSIDE))
        return self._job_plan(self.leg, found or self._steps)

    def in_version(self, workflow: Workflow, failed_step: str | None) -> tuple["WorkflowPlan", JobPlan]:
        """The same leg and step in another commit's copy of the file, or the nearest that it has."""
        key = self._same_job(all_legs(workflow, self.scope), self.job(failed_step))
        check = replace(self.check, job=key, matrix={}, step=None, command=None)
        try:
            same_cell = replace(check, matrix=dict(settings(self.leg.matrix)))
            other = WorkflowPlan(workflow, same_cell, self._options, self._offer, self.skips)
        except FirstbadError:
            other = WorkflowPlan(workflow, check, self._options, self._offer, self.skips)
        steps = matching_range(
            self.job(failed_step).step_range, other._steps, self.check.command, bool(failed_step)
        )
        return other, other._job_plan(other.leg, steps)

    def _same_job(self, legs: Sequence[Leg], job: JobPlan) -> str | None:
        """Its key among those legs. A job that was renamed, or split off, is known by its last step."""
        last, same = (
            job.step_range.steps[job.step_range.last :][:1],
            [leg for leg in legs if leg.key == job.leg.key],
        )
        same = same or [leg for leg in legs for step in last if has_step(leg.job.steps, step)]
        return same[0].key if same else None

    def needed_job(self, leg: Leg, last: int | None = None) -> JobPlan:
        """Another job's steps up to `last`, replayed for what they produce."""
        steps = self.skips.in_needed_job(leg)
        return self._job_plan(leg, steps.preparing(len(steps.steps) - 1 if last is None else last))

    def earlier_jobs(self, job: JobPlan) -> list[JobPlan]:
        """The jobs that build what this one downloads, each as far as its last upload that is needed."""
        furthest: dict[Leg, JobPlan] = {}
        for download in job.downloads:
            for each in () if self.download_refusal(job, download) else self._producers(job, download):
                furthest[each.leg] = max(
                    furthest.get(each.leg, each), each, key=lambda it: it.step_range.last
                )
        return list(furthest.values())

    def with_earlier_jobs(self, job: JobPlan) -> list[JobPlan]:
        """All the jobs that build artifacts for this one, in the order that they run, then itself."""
        found = [job]
        for later in found:
            found += [each for each in self.earlier_jobs(later) if each not in found]
        return found[::-1]

    def output_jobs(self, job: JobPlan) -> list[JobPlan]:
        """The jobs whose outputs this one is sure to read, each as far as its last step that gives one."""
        found = []
        steps = [link.definition for step in job.steps for link in step.chain]
        for key, names in outputs_read(job.leg, steps).items():
            needed = job.leg.workflow.jobs[key]
            outputs = mapping(needed.data.get("outputs"))
            last = last_step_read(needed.steps, [member(outputs, name) for name in names] or outputs)
            legs = [leg for leg in earlier_legs(job.leg, self.legs) if leg.job is needed]
            leg = min(legs, key=lambda leg: rank(leg, self.system), default=None)
            if leg and last >= 0 and not leg.obstacle(self.system):
                found.append(self.needed_job(leg, last))
        return found

    def all_jobs(self, job: JobPlan) -> list[JobPlan]:
        """The same, with the jobs that may be replayed for their outputs."""
        found = self.with_earlier_jobs(job)
        if any(outputs_read(link, link.job.steps) for each in found for link in each.leg.chain):
            legs = {leg.key: leg for leg in earlier_legs(job.leg, self.legs) if not leg.obstacle(self.system)}
            lasts = (
                (leg, last_step_read(leg.job.steps, leg.job.data.get("outputs"))) for leg in legs.values()
            )
            found = [*(self.needed_job(leg, last) for leg, last in lasts if last >= 0), *found]
        return found

    def forget_plans(self) -> None:
        self._job_plan.cache_clear()

    def download_refusal(self, job: JobPlan, download: BoundStep) -> Decision | None:
        """What becomes of the step when its artifact cannot be built again."""
        handling = Handling.PASSED_OVER if download.replaced or download.may_fail else Handling.REFUSED
        refused = partial(Decision, handling, advice=Advice.SETUP)
        if download.inputs.get("run-id") not in (None, "", self.scope.contexts["github"]["run_id"]):
            return refused(Why.ARTIFACT_OF_OTHER_RUN)
        producers = self._producers(job, download)
        if not producers:
            is_own = any(index < download.index for _, index in _uploads(job, download))
            return None if is_own else refused(Why.NO_UPLOAD)
        if len(producers) > MAX_PRODUCERS:
            return refused(Why.TOO_MANY_UPLOADS, (len(producers), MAX_PRODUCERS))
        obstacle = producers[0].leg.obstacle(self.system)
        return refused(Why.UPLOAD_REFUSED, obstacle) if obstacle else None

    def _producers(self, job: JobPlan, download: BoundStep) -> list[JobPlan]:
        """The jobs to replay for this download; those that can run here, if there are any."""
        by_name: dict[str, JobPlan] = {}
        for leg in sorted(earlier_legs(job.leg, self.legs), key=lambda leg: bool(leg.obstacle(self.system))):
            for name, index in _uploads(self.needed_job(leg), download):
                by_name.setdefault(name, self.needed_job(leg, index))
        found = list(by_name.values())
        return [each for each in found if not each.leg.obstacle(self.system)] or found


def _uploads(job: JobPlan, download: BoundStep) -> list[tuple[str, int]]:
    """The artifacts of the job that this download takes, each with the index of its step."""
    steps = (step for step in job.steps if makes_artifact(step.definition))
    named = ((uploaded_name(step.definition, step.inputs), step.index) for step in steps)
    return [(name, index) for name, index in named if is_wanted(name, download.inputs)]


def _pending(context: str, *names: str) -> dict[str, str]:
    return {name: pending(f"{context}_{name}".upper()) for name in names}
