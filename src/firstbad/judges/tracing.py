"""Learns which code of some files a run executes: lines in Python, and functions in Node.js."""

import json
import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path
from urllib.parse import unquote

from firstbad.frameworks.common import python
from firstbad.frameworks.common.injection import Injection, hook
from firstbad.judges.tests.launch import hooks_folder, inject
from firstbad.model import Verdict
from firstbad.sandbox.interfaces import Exit, Judge, Launch, Run

_PYTHON = (".py",)
_NODE = (".js", ".cjs", ".mjs", ".jsx", ".ts", ".cts", ".mts", ".tsx")
TRACEABLE = _PYTHON + _NODE
MOST_BYTES = 64 * 1024 * 1024


class TracingJudge:
    """Leaves the verdict to another judge, and adds `executed` to it."""

    def __init__(self, judge: Judge, paths: Sequence[str]) -> None:
        self._judge = judge
        self._python = [path for path in paths if path.endswith(_PYTHON)]
        self._node = [path for path in paths if path.endswith(_NODE)]

    def prepare(self, run: Run, launch: Launch) -> Launch:
        launch = self._judge.prepare(run, launch)
        if self._python:
            # The tests may import a copy that the set-up installed.
            endings = [
                (f"/{run.tree.name}/{path}", f"-packages/{re.sub(r'^(.*/)?(src|lib)/', '', path)}")
                for path in self._python
            ]
            files = {"firstbad_trace.py": hook("firstbad_trace.py"), "traced.json": json.dumps(endings)}
            launch = inject(run, launch, python.at_startup(files))
        if self._node:
            coverage = Injection({"v8/.keep": ""})
            launch = inject(run, launch, coverage)
            launch = replace(launch, env={**launch.env, "NODE_V8_COVERAGE": str(hooks_folder(run) / "v8")})
        return launch

    def judge(self, run: Run, ended: Exit) -> Verdict:
        executed: dict[str, dict[int | str, None]] = {}
        places: list[tuple[str, int | str]] = [*self._lines(run), *self._functions(run)]
        for path, place in places:
            executed.setdefault(path, {})[place] = None
        return replace(
            self._judge.judge(run, ended), executed={path: tuple(it) for path, it in executed.items()}
        )

    def _lines(self, run: Run) -> Iterator[tuple[str, int]]:
        for text in _read([hooks_folder(run) / "python.executed"]):
            for number, line in re.findall(r"(?m)^(\d{1,6}) (\d{1,7})\r?$", text):
                yield from ((path, int(line)) for path in self._python[int(number) :][:1])

    def _functions(self, run: Run) -> Iterator[tuple[str, str]]:
        """By name, since a test runner compiles the source first, which moves its lines."""
        paths = set(self._node)
        for text in _read(sorted(hooks_folder(run).glob("v8/coverage-*.json"))):
            try:
                for script in json.loads(text)["result"]:
                    parts = unquote(script["url"]).split(f"/{run.tree.name}/")
                    inside = (f"/{run.tree.name}/".join(parts[at:]) for at in range(1, len(parts)))
                    if path := next((it for it in inside if it in paths), None):
                        ran = (it["functionName"] for it in script["functions"] if it["ranges"][0]["count"])
                        yield from ((path, name.split()[-1][:100]) for name in ran if name.strip())
            except (ValueError, LookupError, TypeError, AttributeError, RecursionError):
                continue  # A process that was killed leaves half a file.


def _read(paths: Sequence[Path]) -> Iterator[str]:
    """Tested code can write here too, so take plain files only."""
    left = MOST_BYTES
    for path in paths:
        try:
            if path.is_file() and not path.is_symlink() and (left := left - path.stat().st_size) >= 0:
                yield path.read_bytes().decode(errors="replace")
        except OSError:
            continue
