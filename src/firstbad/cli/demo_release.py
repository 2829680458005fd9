"""The demo's second story: the same commit passed last month, and a dependency's dependency has moved since."""

import contextlib
import shlex
import sys
import tempfile
import threading
import time
import zipfile
from collections.abc import Iterator
from functools import partial
from http.server import SimpleHTTPRequestHandler
from pathlib import Path
from socketserver import ThreadingTCPServer

from firstbad.git.fast_import import NewCommit, create
from firstbad.hunt.engine import hunt
from firstbad.hunt.progress import Listener
from firstbad.packages import AsOf
from firstbad.request import CommandCheck, Options, Request
from firstbad.result import Drift, Result

PLANTED = Drift("package", "digits", "1.2", "2.0", proved=True)
_DAY = 86400
_GOOD_DAYS_AGO = 30
_INVOICES = "import digits\n\n\ndef line(cents):\n    return 'Total: ' + digits.show(cents)\n"
_DIGITS = "def NAME(cents):\n    return f'{cents / 100:.2f}'\n"
# By package: what it needs, and each release's version, age in days and code.
_RELEASES = {
    "invoices": ("digits", [("3.0", 90, _INVOICES), ("3.1", 12, _INVOICES), ("3.2", 4, _INVOICES)]),
    "digits": (
        "",
        [
            (version, days, _DIGITS.replace("NAME", "show" if version < "2" else "format"))
            for version, days in (("1.0", 80), ("1.1", 25), ("1.2", 20), ("2.0", 15), ("2.1", 8))
        ],
    ),
}
# pip may not be installed, and would take most of the demo's time.
_INSTALLER = """\
import io, re, sys, urllib.parse, urllib.request, zipfile
fetch = urllib.request.build_opener(urllib.request.ProxyHandler({})).open
wanted = open("requirements.txt").read().split()
while wanted:
    page = f"{sys.argv[2]}{wanted.pop()}/"
    newest = re.findall('href="(.*?)"', fetch(page).read().decode())[-1]
    wheel = zipfile.ZipFile(io.BytesIO(fetch(urllib.parse.urljoin(page, newest)).read()))
    wheel.extractall()
    wanted += re.findall("Requires-Dist: (.+)", wheel.read(wheel.namelist()[-1]).decode())
"""
_TEST = """\
import unittest

import invoices


class BillTest(unittest.TestCase):
    def test_total(self):
        self.assertEqual(invoices.line(1250), "Total: 12.50")
"""


def search(listener: Listener, stop: threading.Event) -> Result:
    now = int(time.time())
    files = {"install.py": _INSTALLER, "requirements.txt": "invoices\n", "test_bill.py": _TEST}
    with (
        tempfile.TemporaryDirectory(prefix="firstbad-demo-") as scratch,
        _index(Path(scratch, "index"), now) as url,
    ):
        (project := Path(scratch, "bills")).mkdir()
        [commit] = create(project, [NewCommit("Print bills", files, now - _GOOD_DAYS_AGO * _DAY)])
        python = Path(sys.executable).as_posix()
        options = Options(good=commit, setup=shlex.join([python, "-S", "install.py", "--index-url", url]))
        return hunt(Request(project, CommandCheck((python, "-m", "unittest")), options), listener, stop)


@contextlib.contextmanager
def _index(folder: Path, now: int) -> Iterator[str]:
    for name, (needs, releases) in _RELEASES.items():
        (folder / name).mkdir(parents=True)
        anchors = []
        for version, days, code in releases:
            file, requires = f"{name}-{version}-py3-none-any.whl", needs and f"Requires-Dist: {needs}\n"
            with zipfile.ZipFile(folder / name / file, "w") as wheel:
                wheel.writestr(f"{name}.py", code)
                wheel.writestr(
                    f"{name}-{version}.dist-info/METADATA", f"Name: {name}\nVersion: {version}\n{requires}"
                )
            anchors.append(f'<a href="{file}" data-upload-time="{AsOf(now - days * _DAY).text}">{file}</a>')
        (folder / name / "index.html").write_text("\n".join(anchors))
    with ThreadingTCPServer(("127.0.0.1", 0), partial(_QuietFiles, directory=str(folder))) as server:
        threading.Thread(target=server.serve_forever, args=(0.1,), daemon=True).start()
        try:
            yield f"http://127.0.0.1:{server.server_address[1]}/"
        finally:
            server.shutdown()


class _QuietFiles(SimpleHTTPRequestHandler):
    def log_message(self, format: str, *args: object) -> None:
        pass
