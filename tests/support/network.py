"""A network namespace with nothing but the loopback interface, for act, which would try GitHub itself."""

import contextlib
import ctypes
import os
import socket
import subprocess

CLONE_NEWNET = 0x40000000


class NoNamespace(Exception):
    """It takes Linux, root and iproute2."""


@contextlib.contextmanager
def loopback_only():
    """Moves this thread, and all that it starts, off the network."""
    if not os.path.exists("/proc/thread-self/ns/net"):
        raise NoNamespace("This system has no network namespaces.")
    libc = ctypes.CDLL(None, use_errno=True)
    with open("/proc/thread-self/ns/net") as outside:
        if libc.unshare(CLONE_NEWNET) != 0:
            raise NoNamespace(f"No network namespace: {os.strerror(ctypes.get_errno())}")
        try:
            subprocess.run(["ip", "link", "set", "lo", "up"], check=True)
            yield
        finally:
            assert libc.setns(outside.fileno(), CLONE_NEWNET) == 0


def is_loopback_only():
    """A new namespace may also hold the kernel's unconfigured tunnel devices, which have no route."""
    with open("/proc/thread-self/net/route") as routes:
        return len(routes.readlines()) <= 1 and "lo" in [name for _, name in socket.if_nameindex()]
