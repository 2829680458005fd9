"""Small real projects for each test runner, and the programs that run them."""

import os
import shutil
import subprocess
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[2]
NODE_MODULES = ROOT / ".tools/js/node_modules"
PACKAGE = '{"jest": {"transform": {}}}'  # Babel would take most of each run.


def need(*programs):
    """Skip unless the programs are installed. Jest and Vitest come from `make test`."""
    for program in programs:
        if not shutil.which(program, path=search_path()):
            pytest.skip(f"{program} is not installed")


def search_path():
    return os.pathsep.join((os.environ["PATH"], str(NODE_MODULES / ".bin"), str(ROOT / ".tools/conda/bin")))


def runner_env():
    """Without the variables by which runners pick a terser reporter, and with one Go cache for all tests."""
    kept = ("HOME", "TMPDIR", "RUSTUP_HOME", "SYSTEMROOT")
    return {
        **{name: os.environ[name] for name in kept if name in os.environ},
        "PATH": search_path(),
        "LANG": "C.UTF-8",
        "GOCACHE": str(ROOT / ".tools/go-cache"),
        "PYTEST_ADDOPTS": "-p no:hypothesispytest -p no:benchmark",  # They only slow its start.
        "GOFLAGS": "-vet=off",
        "CGO_ENABLED": "0",
        "npm_config_update_notifier": "false",
    }


def write(folder, files):
    for name, text in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(text, encoding="utf-8")
    return folder


def output_of(command, folder, **env):
    done = subprocess.run(
        ["sh", "-c", command],
        cwd=folder,
        env={**runner_env(), **env},
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        check=False,
    )
    return done.stdout.decode(errors="replace")


PYTEST = {
    "calc.py": "def add(a, b):\n    raise ValueError('no sums today')\n",
    "conftest.py": "",
    "tests/test_calc.py": """
import pytest
import calc

@pytest.fixture
def broken():
    raise OSError("no fixture")

def test_fine(): pass

def test_add():
    print("FAILED tests/test_fake.py::test_printed - not real")
    assert calc.add(1, 2) == 3

@pytest.mark.skip(reason="later")
def test_skipped(): pass

def test_setup(broken): pass

class TestWords:
    @pytest.mark.parametrize("word", ["ok", "a - b", "x::y z"])
    def test_word(self, word):
        assert word == "ok"

def test_parts(subtests):
    for number in range(2):
        with subtests.test(number=number):
            assert number == 0
""",
    "tests/test_other.py": "def test_add(): pass\n",
}
PYTEST_FAILED = {
    "tests/test_calc.py::test_add",
    "tests/test_calc.py::test_setup",
    "tests/test_calc.py::TestWords::test_word[a - b]",
    "tests/test_calc.py::TestWords::test_word[x::y z]",
    "tests/test_calc.py::test_parts",
}


UNITTEST = {
    "tests/__init__.py": "",
    "tests/test_gone.py": "import no_such_module\n",
    "tests/test_calc.py": '''
import unittest

class Sums(unittest.TestCase):
    def test_fine(self):
        """Has a description."""

    def test_plain(self): pass

    def test_add(self):
        self.assertEqual(1 + 2, 4)

    @unittest.skip("later")
    def test_skipped(self): pass

    def test_parts(self):
        for number in range(3):
            with self.subTest(number=number):
                self.assertEqual(number, 0)

class Unready(unittest.TestCase):
    @classmethod
    def setUpClass(cls):
        raise OSError("no database")

    def test_never(self): pass
''',
}
UNITTEST_FAILED = {
    "tests.test_calc.Sums.test_add",
    "tests.test_calc.Sums.test_parts",
    "tests.test_calc.Unready",
    "tests.test_gone",
}


def javascript(imports):
    return {
        "package.json": PACKAGE,
        "src/calc.test.js": f"""{imports}
describe("sums", () => {{
  it("is fine", () => {{}});
  describe("of two (small)", () => {{
    it("adds $1 + 2", () => {{ console.log("noise"); throw new Error("no sums today"); }});
  }});
  it.skip("is skipped", () => {{}});
}});
it("stands alone", () => {{ throw new Error("alone"); }});
""",
        "src/other.test.js": f'{imports}\nit("stands apart", () => {{}});\n',
        "src/gone.test.js": 'require("./no-such-module");\n',
    }


JEST = javascript("")
VITEST = {**javascript(""), "vitest.config.mjs": "export default { test: { globals: true } };\n"}
NODE = javascript('const { describe, it } = require("node:test");')
JAVASCRIPT_FAILED = {
    "src/calc.test.js::sums > of two (small) > adds $1 + 2",
    "src/calc.test.js::stands alone",
    "src/gone.test.js",
}


GO = {
    "go.mod": "module example.com/m\n\ngo 1.20\n",
    "calc/calc_test.go": """package calc

import "testing"

func TestFine(t *testing.T) {}

func TestAdd(t *testing.T) { t.Error("no sums today") }

func TestSkipped(t *testing.T) { t.Skip("later") }

func TestWords(t *testing.T) {
	t.Run("ok", func(t *testing.T) { t.Parallel() })
	t.Run("a b", func(t *testing.T) { t.Parallel(); t.Fatal("not ok") })
}
""",
    "other/other_test.go": 'package other\n\nimport "testing"\n\nfunc TestAdd(t *testing.T) {}\n',
    "gone/gone_test.go": 'package gone\n\nimport "testing"\n\nfunc TestGone(t *testing.T) { missing() }\n',
}
GO_FAILED = {"example.com/m/calc::TestAdd", "example.com/m/calc::TestWords/a_b", "example.com/m/gone"}


CARGO = {
    "Cargo.toml": '[package]\nname = "calc"\nversion = "0.1.0"\nedition = "2021"\n',
    "src/lib.rs": """
/// ```
/// assert_eq!(calc::add(1, 2), 3);
/// ```
pub fn add(a: i32, b: i32) -> i32 { a - b }

#[cfg(test)]
mod tests {
    #[test] fn fine() { println!("noise") }
    #[test] fn adds() { assert_eq!(super::add(1, 2), 3) }
    #[test] #[ignore = "later"] fn skipped() {}
    #[test] #[should_panic] fn panics() {}
}
""",
}
CARGO_FAILED = {"calc tests::adds", "calc tests::panics", "src/lib.rs - add"}


def logged_output(tmp_path, files, command):
    """As on one of GitHub's runners, whose workspace a log's absolute paths start with."""
    need(next(word for word in command.split() if "=" not in word))
    return output_of(command, write(tmp_path / "work/app/app", files))


def function_test(test, passes):
    return {f"test_{test}.py": f"def test_{test}(): assert {passes}\n"}


def javascript_test(test, passes, imports=""):
    source = f'{imports}it("{test}", () => {{ if ({int(not passes)}) throw new Error("no"); }});\n'
    return {"package.json": PACKAGE, f"{test}.test.js": source}


def rust_test(test, passes):
    return {
        "Cargo.toml": '[package]\nname = "m"\nversion = "0.1.0"\n',
        "src/lib.rs": "mod x; mod y;\n",
        f"src/{test}.rs": f"#[test] fn works() {{ assert!({str(passes).lower()}) }}\n",
    }
