"""What a file is for, by its path."""

import posixpath
import re
from enum import Enum, auto

from firstbad.ecosystems.dependency_files import is_dependency_file


class FileRole(Enum):
    DEPENDENCY = auto()
    MIGRATION = auto()
    WORKFLOW = auto()
    TEST = auto()
    CONFIGURATION = auto()
    SOURCE = auto()
    OTHER = auto()


_CODE = re.compile(
    r"\.(pyi?|pyx|[cm]?[jt]sx?|vue|svelte|astro|go|rs|java|kts?|scala|rb|php|cs|swift|exs?|dart|c|cc|cpp|h|hpp)$"
)
_TEST_NAME = re.compile(r"^(?:test_(.+)|(.+?)(?:[._-](?:test|spec|test-d)s?|Tests?)|tests?)\.\w+$")
_TEST_FOLDER = re.compile(r"(^|/)(tests?|__tests__|spec|e2e)/")
_MIGRATION = re.compile(r"(^|/)(migrations?|migrate|alembic/versions|db/changelog)/(?!__init__\.py$)")
_WORKFLOW = re.compile(
    r"^\.github/(workflows|actions)/|^\.circleci/|(^|/)(action\.ya?ml|\.gitlab-ci\.yml|Jenkinsfile)$"
)
_CONFIGURATION = re.compile(
    r"\.(ini|cfg|conf|toml|ya?ml|properties|tf|tfvars|env)$|(^|/)(config|settings)/|(^|/)("
    r"\.env[^/]*|\.[^/]*rc(\.\w+)?|\.[\w-]+-versions?|Dockerfile[^/]*|Makefile|conftest\.py|settings\.\w+"
    r"|[^/]*\.config\.\w+|[^/]*config[^/]*\.json)$"
)
_VENDORED = re.compile(r"(^|/)(node_modules|vendor|site-packages)/")


def role(path: str) -> FileRole:
    if is_dependency_file(path):
        return FileRole.DEPENDENCY
    if _WORKFLOW.search(path):
        return FileRole.WORKFLOW
    if is_test(path):
        return FileRole.TEST
    if _MIGRATION.search(path):
        return FileRole.MIGRATION
    if _CONFIGURATION.search(path):
        return FileRole.CONFIGURATION
    return FileRole.SOURCE if is_code(path) else FileRole.OTHER


def is_minor(path: str) -> bool:
    """A test, a document or data: seldom what a reader should look at first."""
    return role(path) in (FileRole.TEST, FileRole.OTHER)


def is_code(path: str) -> bool:
    return bool(_CODE.search(path))


def is_vendored(path: str) -> bool:
    return bool(_VENDORED.search(path))


def is_test(path: str) -> bool:
    """A file that holds tests, as opposed to their helpers and data."""
    if not is_code(path):
        return False
    if _TEST_NAME.match(posixpath.basename(path)):
        return True
    # Runners of these two languages go by the name alone.
    return not path.endswith((".py", ".go")) and bool(_TEST_FOLDER.search(path))


def tested_stem(path: str) -> str:
    """`cart` for `tests/test_cart.py` and `CartTest.java`: what a test is named after."""
    named = _TEST_NAME.match(posixpath.basename(path))
    return ((named and (named[1] or named[2])) or stem(path)).lower()


def stem(path: str) -> str:
    return posixpath.basename(path).partition(".")[0].lower()


def folders(path: str) -> list[str]:
    """The folders above a path, nearest first, down to the root, which is empty."""
    parts = path.split("/")
    return ["/".join(parts[:length]) for length in reversed(range(len(parts)))]


def join(*parts: str) -> str:
    path = posixpath.normpath(posixpath.join(*parts))
    return "" if path == "." else path
