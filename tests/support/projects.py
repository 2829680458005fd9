"""Small real projects, each with a workflow, a few commits, and one commit that breaks a test."""

import json
import sys
from dataclasses import dataclass

WORKFLOW = ".github/workflows/ci.yml"


@dataclass(frozen=True)
class Project:
    good: str
    bad: str
    culprit: str
    test: str  # Part of the failing test's id.
    workflow: str = WORKFLOW
    job: str = "test"


def workflow(steps, job=""):
    """`job` is YAML for the job's other keys, and `steps` follow the checkout. Neither is indented."""
    body = f"runs-on: ubuntu-latest\n{job}steps:\n- uses: actions/checkout@v4\n{steps}"
    return "name: CI\non: [push]\njobs:\n  test:\n" + "".join(f"    {line}\n" for line in body.splitlines())


def _project(history, first, breaking, test):
    commits = history.line(4, {0: first, 3: breaking})
    return Project(commits[0], commits[-1], commits[3], test)


def python_project(history, python=f"3.{sys.version_info.minor}"):
    """The package is installed into the interpreter, so a stale install would hide the culprit."""
    steps = """\
- uses: actions/setup-python@v5
  with:
    python-version-file: .python-version
    cache: pip
- run: pip install . pytest
- run: pytest
"""
    code = "def total(prices):\n    return sum(prices{})\n"
    first = {
        WORKFLOW: workflow(steps),
        ".python-version": f"{python}\n",
        "pyproject.toml": '[project]\nname = "till"\nversion = "1"\ndescription = "A till"\n'
        '[build-system]\nrequires = ["flit_core"]\nbuild-backend = "flit_core.buildapi"\n',
        "src/till/__init__.py": code.format(""),
        "tests/test_till.py": "from till import total\n\n\ndef test_total():\n"
        "    assert total([1, 2]) == 3\n",
    }
    return _project(history, first, {"src/till/__init__.py": code.format("[1:]")}, "test_total")


def javascript_project(history):
    steps = """\
- uses: actions/setup-node@v4
  with:
    node-version-file: package.json
    cache: npm
- run: npm install --no-audit --no-fund
- run: npm test
"""
    manifest = {
        "name": "till",
        "version": "1.0.0",
        "engines": {"node": ">=20"},
        "scripts": {"test": "node --test"},
        "dependencies": {"is-number": "7.0.0"},
    }
    code = "const isNumber = require('is-number');\n"
    code += "exports.total = (prices) => prices.filter(isNumber).reduce((a, b) => a + b, {});\n"
    first = {
        WORKFLOW: workflow(steps),
        ".gitignore": "node_modules\npackage-lock.json\n",
        "package.json": json.dumps(manifest),
        "till.js": code.format(0),
        "till.test.js": "const { total } = require('./till');\n"
        "require('node:test')('adds prices', () => require('node:assert').equal(total([1, 'x', 2]), 3));\n",
    }
    return _project(history, first, {"till.js": code.format(1)}, "adds prices")


def go_project(history):
    steps = """\
- uses: actions/setup-go@v5
  with:
    go-version: '>=1.21'
- run: go test ./...
"""
    code = "package till\n\nfunc Total(a, b int) int {{ return a {} b }}\n"
    first = {
        WORKFLOW: workflow(steps),
        "go.mod": "module example.invalid/till\n\ngo 1.21\n",
        "till.go": code.format("+"),
        "till_test.go": 'package till\n\nimport "testing"\n\nfunc TestTotal(t *testing.T) {\n'
        '\tif Total(1, 2) != 3 {\n\t\tt.Fatal("wrong total")\n\t}\n}\n',
    }
    return _project(history, first, {"till.go": code.format("-")}, "TestTotal")


def rust_project(history):
    steps = """\
- uses: dtolnay/rust-toolchain@stable
- uses: Swatinem/rust-cache@v2
- run: cargo test --lib
"""
    code = "pub fn total(a: i32, b: i32) -> i32 {{\n    a {} b\n}}\n\n"
    code += "#[test]\nfn adds_prices() {{\n    assert_eq!(total(1, 2), 3);\n}}\n"
    first = {
        WORKFLOW: workflow(steps),
        ".gitignore": "target\nCargo.lock\n",
        "Cargo.toml": '[package]\nname = "till"\nversion = "1.0.0"\nedition = "2021"\n',
        "src/lib.rs": code.format("+"),
    }
    return _project(history, first, {"src/lib.rs": code.format("-")}, "adds_prices")


_DJANGO_SETTINGS = """\
SECRET_KEY = "for tests"
INSTALLED_APPS = ["shop"]
DEFAULT_AUTO_FIELD = "django.db.models.AutoField"
DATABASES = {{
    "default": {{
        "ENGINE": "django.db.backends.postgresql",
        "NAME": "postgres", "USER": "postgres", "HOST": "localhost", "PORT": {port},
    }}
}}
"""
_DJANGO_MODELS = """\
from django.db import models


class Order(models.Model):
    {field} = models.IntegerField()


def revenue():
    return Order.objects.aggregate(it=models.{function}("{field}"))["it"]
"""
_DJANGO_MIGRATION = """\
from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = {after}
    operations = [migrations.{operation}]
"""
_DJANGO_CHECK = """\
import unittest

import django

django.setup()
from shop.models import Order, revenue


class Revenue(unittest.TestCase):
    def test_revenue(self):
        Order(None, 1).save()
        Order(None, 2).save()
        self.assertEqual(revenue(), 3)
"""


def django_project(history, port):
    """c2 renames a column and c4 breaks a query. Rows or a schema left by another commit fail any run."""
    service = f"""\
env:
  DJANGO_SETTINGS_MODULE: settings
services:
  postgres:
    image: postgres:15
    env:
      POSTGRES_HOST_AUTH_METHOD: trust
    ports:
    - {port}:5432
    options: --health-cmd pg_isready --health-interval 10s --health-retries 5
"""
    steps = """\
- uses: astral-sh/setup-uv@v6
- run: uv pip install --system django 'psycopg[binary]'
- run: python -m django migrate
- run: python -m unittest -v
"""
    create = (
        'CreateModel("Order", [("id", models.AutoField(primary_key=True)), ("cost", models.IntegerField())])'
    )
    rename = _DJANGO_MIGRATION.format(
        after=[("shop", "0001_first")], operation='RenameField("order", "cost", "price")'
    )
    first = {
        WORKFLOW: workflow(steps, service),
        "settings.py": _DJANGO_SETTINGS.format(port=port),
        "shop/__init__.py": "",
        "shop/models.py": _DJANGO_MODELS.format(field="cost", function="Sum"),
        "shop/migrations/__init__.py": "",
        "shop/migrations/0001_first.py": _DJANGO_MIGRATION.format(after=[], operation=create),
        "test_shop.py": _DJANGO_CHECK,
    }
    migration = {
        "shop/migrations/0002_price.py": rename,
        "shop/models.py": _DJANGO_MODELS.format(field="price", function="Sum"),
    }
    breaking = {"shop/models.py": _DJANGO_MODELS.format(field="price", function="Max")}
    commits = history.line(5, {0: first, 2: migration, 4: breaking})
    return Project(commits[0], commits[-1], commits[4], "test_revenue")
