"""With real tox. The package builds and installs itself, so that neither pip nor an index is needed."""

import sys

from tests.support.workflows import job, search_job

BACKEND = """import os, zipfile
def build_wheel(wheel_directory, config_settings=None, metadata_directory=None):
    with open({builds!r}, "a") as builds:
        builds.write("x")
    name = "shop-1-py3-none-any.whl"
    with zipfile.ZipFile(os.path.join(wheel_directory, name), "w") as wheel:
        wheel.write("source/shop.py", "shop.py")
        wheel.writestr("shop-1.dist-info/METADATA", "Metadata-Version: 2.1\\nName: shop\\nVersion: 1\\n")
        wheel.writestr("shop-1.dist-info/WHEEL", "Wheel-Version: 1.0\\nRoot-Is-Purelib: true\\nTag: py3-none-any\\n")
        wheel.writestr("shop-1.dist-info/RECORD", "")
    return name
"""
PROJECT = """[build-system]
requires = []
build-backend = "backend"
backend-path = ["."]
[project]
name = "shop"
version = "1"
"""
TOX = """[testenv]
package = wheel
list_dependencies_command = python -c pass
install_command = python install.py {packages}
commands = python -c 'import shop; assert shop.PRICE == {posargs}'
[pkgenv]
list_dependencies_command = python -c pass
"""
INSTALL = "import site, sys, zipfile\nzipfile.ZipFile(sys.argv[-1]).extractall(site.getsitepackages()[0])\n"


def test_the_package_is_built_only_when_the_commit_changes(history, tmp_path):
    files = {
        "backend.py": BACKEND.format(builds=str(tmp_path / "builds")),
        "pyproject.toml": PROJECT,
        "tox.ini": TOX,
        "install.py": INSTALL,
        "source/shop.py": "PRICE = 1\n",
    }
    workflow = job(
        f"- run: mkdir tools\n- run: {sys.executable} -m tox -e py -- 1", "env: {VIRTUALENV_NO_SEED: 1}"
    )
    result, culprit = search_job(
        history, workflow, {0: files, 1: {"source/shop.py": "PRICE = 2\n"}}, length=1
    )
    # With no log, the bad end has one more run on its parent's install, which must get its own package.
    assert (culprit, len(result.steps), (tmp_path / "builds").read_text()) == (1, 5, "xxx")
