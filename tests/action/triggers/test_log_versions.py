import pytest

from firstbad.action.triggers.log_versions import read_versions
from firstbad.request import JobVersions

SHA, OTHER = "a" * 40, "b" * 40
JOB = f"""\
##[group]Runner Image Provisioner
Version: 20260527.539
##[group]Runner Image
Image: ubuntu-24.04
Version: 20260607.184.1
Download action repository 'actions/setup-python@v5' (SHA:{SHA})
##[group]Download immutable action package 'actions/setup-node@v4'
Version: 4.4.0
Digest: sha256:{"c" * 64}
Source commit SHA: {OTHER}
##[group]Run actions/setup-python@v5
with:
  python-version: 3.9
Successfully set up CPython (3.9.20)
##[group]Run actions/setup-python@v5
with:
  python-version: 3.x
Successfully set up CPython (3.13.1)
##[group]Run actions/setup-node@v4
Resolved .nvmrc as 22
Found in cache @ /opt/hostedtoolcache/node/22.12.0/x64
node: v22.12.0
##[group]Run pytest
platform linux -- Python 3.9.20, pytest-8.3.4, pluggy-1.5.0"""


def stamped(text):
    return "\ufeff" + "".join(f"2026-06-11T11:16:21.3782060Z {line}\r\n" for line in text.splitlines())


def test_ruby_and_php():
    ruby = "ruby 3.1.7p261 (2025-03-26 revision 0a3704f218) [x86_64-linux]"
    php = "\x1b[32;1m✓ \x1b[0m\x1b[34;1mPHP \x1b[0m\x1b[90;1mSwitched to PHP 8.3.6\x1b[0m"
    assert read_versions(stamped(f"{ruby}\n{php}")).toolchains == {"ruby": "3.1.7", "php": "8.3.6"}


def test_toolchains_actions_and_the_image():
    assert read_versions(stamped(JOB), 5.0) == JobVersions(
        toolchains={"python": "3.13.1", "node": "22.12.0"},
        actions={"actions/setup-python@v5": SHA, "actions/setup-node@v4": OTHER},
        runner="ubuntu-24.04 20260607.184.1",
        started=5.0,
        earlier_toolchains={"python": ("3.9.20",)},
        by_number=("3.9.20", "22.12.0"),
    )


@pytest.mark.parametrize(
    ("line", "name", "version"),
    [
        ("Successfully set up CPython (3.13.1t)", "python", "3.13.1t"),
        ("Successfully set up CPython (3.15.0-beta.2)", "python", "3.15.0-beta.2"),
        ("Successfully set up PyPy 7.3.19 with Python (3.10.16)", "pypy", "3.10.16"),
        ("Successfully set up GraalPy 24.1.2", "graalpy", "24.1.2"),
        ("Using CPython 3.12.3 interpreter at: /usr/bin/python3", "python", "3.12.3"),
        ("\x1b[2mUsing CPython\x1b[0m \x1b[36m3.11.15\x1b[39m", "python", "3.11.15"),
        ("platform linux -- Python 3.12.3, pytest-8.3.4, pluggy-1.5.0", "python", "3.12.3"),
        ("Successfully installed uv version 0.11.28", "uv", "0.11.28"),
        ("Found in cache @ C:\\hostedtoolcache\\windows\\node\\20.19.4\\x64", "node", "20.19.4"),
        ("Acquiring 23.1.0 - x64 from https://example.org/node-23.1.0-linux-x64.tar.gz", "node", "23.1.0"),
        ("go version go1.24.3 linux/amd64", "go", "1.24.3"),
        ("Resolved Java 17.0.19+10 from tool-cache", "java", "17.0.19+10"),
        ("Setting Java 23.0.2+7 as the default", "java", "23.0.2+7"),
        (
            "  stable-x86_64 updated - rustc 1.97.1 (8bab26f 2026-07-14) (from rustc 1.97.0 (2d81))",
            "rust",
            "1.97.1",
        ),
        ("rustc 1.99.0-nightly (8bab26f4f 2026-07-14)", "rust", "1.99.0-nightly"),
    ],
)
def test_each_wording(line, name, version):
    assert read_versions(stamped(line)).toolchains == {name: version}


def test_a_mention_is_no_version():
    log = (
        "echo go version go1.2.3 x\nAcquiring 1.22.1 - x64 from https://example.org/go-1.22.1.tgz\nnode: v1.1"
    )
    assert read_versions(f"{log}{'1' * 5000}\nnode: v1.{'1' * 300}") == JobVersions()


def test_the_commit_of_a_reusable_workflow():
    log = stamped(f"Uses: acme/ci/.github/workflows/test.yml@refs/tags/v1 ({SHA})")
    assert read_versions(log).actions == {"acme/ci@v1": SHA}


def test_packages_on_a_long_line():
    others = " ".join(f"other{number}-1.0" for number in range(100))
    log = f"Successfully installed {others} Werkzeug-3.0.0\n \x1b[32m+\x1b[39m idna==3.4"
    packages = read_versions(stamped(log)).packages
    assert (packages["werkzeug"], packages["idna"], len(packages)) == ("3.0.0", "3.4", 102)
