"""Starts real pytest without its start-up: imports it once, and forks a fresh process for each run.

Run as `python fork_server.py SOCKET`. It ends when its standard input closes.
"""

import atexit
import contextlib
import gc
import importlib
import inspect
import marshal
import os
import select
import signal
import socket
import sys
import tokenize

# The `pytest` on PATH. It hands over its arguments, folder, variables and standard streams.
CLIENT = """#!{python} -IS
import _socket, marshal, posix, sys
server = _socket.socket(_socket.AF_UNIX, _socket.SOCK_SEQPACKET)
server.connect({address!r})
streams = b"".join(number.to_bytes(4, sys.byteorder) for number in range(3))
request = marshal.dumps((sys.argv, posix.getcwd(), posix.environ))
server.sendmsg([request], [(_socket.SOL_SOCKET, _socket.SCM_RIGHTS, streams)])
posix._exit(server.recv(1)[0])
"""
LATE_IMPORTS = (
    "_pytest._argcomplete",
    "email.parser",
    "faulthandler",
    "getpass",
    "packaging.version",
    "pdb",
    "pygments.lexers.python",
    "readline",
    "unittest.mock",
)


def serve(address):
    from _pytest.config import default_plugins

    for name in ("pytest", *(f"_pytest.{plugin}" for plugin in default_plugins), *LATE_IMPORTS):
        importlib.import_module(name)
    # The standard library fills these caches at the first traceback, which takes a quarter of a run.
    inspect.getmodule(compile("", "nowhere", "exec"))
    list(tokenize.generate_tokens(iter(["pass\n"]).__next__))
    listener = socket.socket(socket.AF_UNIX, socket.SOCK_SEQPACKET)
    listener.bind(address)
    listener.listen()
    gc.disable()
    gc.freeze()
    print("ready", flush=True)
    while sys.stdin not in select.select([listener, sys.stdin], [], [])[0]:
        with listener.accept()[0] as client:
            _answer(client)


def _answer(client):
    request, streams, _, _ = socket.recv_fds(client, 1 << 17, 3)
    if not request:
        return
    if not (child := os.fork()):
        _run(streams, *marshal.loads(request))
    ended = os.pidfd_open(child)
    abandoned = client in select.select([client, ended], [], [])[0]
    if abandoned:
        os.kill(child, signal.SIGKILL)
    code = os.waitstatus_to_exitcode(os.waitpid(child, 0)[1])
    for descriptor in (ended, *streams):
        os.close(descriptor)
    with contextlib.suppress(OSError):
        client.send(bytes([code if code >= 0 else 128 - code]))


def _run(streams, argv, folder, variables):
    """Does what the start of Python would have done with these variables."""
    code = 70
    try:
        for number, stream in enumerate(streams):
            os.dup2(stream, number)
        os.chdir(folder)
        os.environb.clear()
        os.environb.update(variables)
        sys.argv = argv
        sys.dont_write_bytecode = bool(os.environ.get("PYTHONDONTWRITEBYTECODE"))
        sys.path[:1] = [os.path.abspath(path) for path in os.environ.get("PYTHONPATH", "").split(":") if path]
        sys.modules.pop("sitecustomize", None)
        with contextlib.suppress(ImportError):
            importlib.import_module("sitecustomize")
        code = int(sys.modules["pytest"].main())
        atexit._run_exitfuncs()
    except BaseException:
        sys.excepthook(*sys.exc_info())
    finally:
        sys.stdout.flush()
        sys.stderr.flush()
        os._exit(code)


if __name__ == "__main__":
    serve(sys.argv[1])
