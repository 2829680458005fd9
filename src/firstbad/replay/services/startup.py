"""Decides once which containers to create and from which images, and starts them for each run."""

from collections.abc import Sequence
from typing import Any

from firstbad.replay.services.definition import Definition
from firstbad.replay.services.engine import ENGINE_ERRORS, connect, explain
from firstbad.replay.services.host_access import login_for, run_mounts, socket_mount, writable_folders
from firstbad.replay.services.job_container import JobContainer, restore_owner
from firstbad.replay.services.own_container import find_own_container
from firstbad.replay.services.ports import answers, await_ports
from firstbad.replay.services.resources import RunResources, remove_leftovers
from firstbad.report.errors import containers as errors
from firstbad.report.messages import containers as messages
from firstbad.report.reasons import containers as reasons
from firstbad.request import Request
from firstbad.sandbox.interfaces import Run

_DEFAULT_PATH = "/usr/local/sbin:/usr/local/bin:/usr/sbin:/usr/bin:/sbin:/bin"


class Startup:
    def __init__(
        self, request: Request, job: Definition | None, services: Sequence[Definition], run: Run
    ) -> None:
        self._request = request
        self._job = job
        self._images: dict[str, str] = {}  # Ids by name, so that every commit gets the same.
        self.reused = services  # Running already, and not ours to recreate.
        try:
            self._engine = connect()
            self._own = find_own_container(self._engine)
            remove_leftovers(self._engine)
        except ENGINE_ERRORS as error:
            self._check_without_engine(explain(error))
            return
        self.reused = [service for service in services if self._is_taken(service)]
        self._fresh = [service for service in services if service not in self.reused]
        for item in (*self._fresh, *filter(None, [job])):
            run.note(messages.fetching(item.image))
            try:
                self._images[item.image] = self._engine.image_id(
                    item.image, login_for(request, item.image, item.login)
                )
            except ENGINE_ERRORS as error:
                raise errors.pull_failed(item.name, item.image, explain(error)) from None

    def _is_taken(self, service: Definition) -> bool:
        taken = None if self._job else next(filter(answers, service.fixed_ports), None)
        if taken and not self._request.options.reset:
            raise errors.port_taken(service.name, taken)
        return taken is not None

    def _check_without_engine(self, why: str) -> None:
        if self._job:
            raise errors.no_engine_for_job(self._job.image, why)
        for service in self.reused:
            ports = [port.outer or port.inner for port in service.ports if port.protocol == "tcp"]
            closed = ports[0] if ports and not any(map(answers, ports)) else None
            if closed or not self._request.options.reset:
                raise errors.no_engine_for_service(service.name, service.image, why, closed)

    def start(self, run: Run) -> tuple[dict[str, Any], JobContainer | None]:
        """The containers' part of the `job` context, and the job container."""
        services = {service.name: {"ports": service.declared_ports} for service in self.reused}
        context: dict[str, Any] = {"container": {}, "services": services}
        if not self._images:
            return context, None
        try:
            resources = RunResources(self._engine, self._own, self._images, run)
            services |= self._start_services(resources, run)
            job = self._start_job(resources, run, self._job) if self._job else None
        except ENGINE_ERRORS as error:
            raise reasons.did_not_start(explain(error)) from None
        context["container"] = {"id": job.id, "network": resources.network} if job else {}
        return context, job

    def _start_services(self, resources: RunResources, run: Run) -> dict[str, Any]:
        services = {}
        ids = [resources.start(service, publish=not self._job) for service in self._fresh]
        for service, container in zip(self._fresh, ids, strict=True):
            details = resources.await_health(service, container)
            ports = service.declared_ports
            if not self._job:
                ports = resources.open_ports(service, details)
                tcp = [int(ports[str(port.inner)]) for port in service.ports if port.protocol == "tcp"]
                if tcp and not await_ports(run, tcp):
                    resources.await_health(service, container)  # Says why, if it has stopped meanwhile.
            services[service.name] = {"id": container, "network": resources.network, "ports": ports}
            run.note(messages.is_up(service.name))
        return services

    def _start_job(self, resources: RunResources, run: Run, job: Definition) -> JobContainer:
        home = run.state / "container-home"
        home.mkdir()
        (home / ".gitconfig").write_text("[safe]\n\tdirectory = *\n")
        run.share(home)
        mounts = [*run_mounts(self._request, run, self._own), *socket_mount(self._request, self._own)]
        container = resources.start(job, mounts=mounts, entrypoint=["tail"], command=["-f", "/dev/null"])
        resources.at_end(restore_owner, self._engine, container, writable_folders(run))
        variables = resources.await_health(job, container)["Config"].get("Env") or ()
        env = {"PATH": _DEFAULT_PATH} | dict(variable.partition("=")[::2] for variable in variables)
        env |= {**self._request.options.env, "HOME": str(home), "FIRSTBAD_SHA": run.sha}
        return JobContainer(self._engine, container, run, env)
