"""Ports on localhost: whether one answers, and passing one on to a container."""

import contextlib
import socket
import threading
import time
from collections.abc import Sequence

from firstbad.report.reasons import containers as reasons
from firstbad.sandbox.interfaces import Run

PORT_SECONDS = 30


def answers(port: int) -> bool:
    """The engine's proxy accepts a connection before the service is up, but then drops it at once."""
    try:
        with socket.create_connection(("127.0.0.1", port), timeout=1) as connection:
            connection.settimeout(0.1)
            try:
                return bool(connection.recv(1))
            except TimeoutError:
                return True
    except OSError:
        return False


def await_ports(run: Run, ports: Sequence[int]) -> bool:
    """Until one answers. In CI, the steps before the test give a service time; ours may take none."""
    deadline = time.monotonic() + PORT_SECONDS
    while not any(map(answers, ports)):
        if time.monotonic() > deadline:
            return False
        pause(run)
    return True


def pause(run: Run) -> None:
    """As a process of the run, so that its limits and an interrupt end the wait."""
    if run.execute(["sleep", "0.1"]).timed_out:
        raise reasons.start_timed_out()


class Forwarder:
    """Inside a container, the ports that the engine publishes on the host are not on our localhost."""

    def __init__(self, port: int, target: tuple[str, int], ipv4: bool = True) -> None:
        self._target = target
        self._listeners = [socket.create_server(("127.0.0.1", port))] if ipv4 else []
        self.port: int = self._listeners[0].getsockname()[1] if ipv4 else port
        with contextlib.suppress(OSError):  # Some clients try only the first address of localhost.
            self._listeners.append(socket.create_server(("::1", self.port), family=socket.AF_INET6))
        for listener in self._listeners:
            threading.Thread(target=self._accept, args=(listener,), daemon=True).start()

    def close(self) -> None:
        """Open connections end by themselves, with the service."""
        for listener in self._listeners:
            with contextlib.suppress(OSError):
                listener.shutdown(socket.SHUT_RDWR)  # Wakes `accept`, which would hold on to the port.
            listener.close()

    def _accept(self, listener: socket.socket) -> None:
        with contextlib.suppress(OSError):
            while True:
                threading.Thread(target=self._connect, args=(listener.accept()[0],), daemon=True).start()

    def _connect(self, client: socket.socket) -> None:
        with client, contextlib.suppress(OSError), socket.create_connection(self._target) as service:
            back = threading.Thread(target=_copy, args=(service, client), daemon=True)
            back.start()
            _copy(client, service)
            back.join()


def _copy(source: socket.socket, sink: socket.socket) -> None:
    with contextlib.suppress(OSError):
        sink.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        while data := source.recv(65_536):
            sink.sendall(data)
    with contextlib.suppress(OSError):
        sink.shutdown(socket.SHUT_WR)
