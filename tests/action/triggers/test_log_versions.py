from firstbad.action.triggers.log_versions import read_versions
from firstbad.request import JobVersions

SHA = "a" * 40
LINES = [
    "##[group]Runner Image Provisioner",
    "Version: 20260527.539",
    "##[group]Runner Image",
    "Image: ubuntu-24.04",
    "Version: 20260607.184.1",
    f"Download action repository 'actions/setup-python@v5' (SHA:{SHA})",
    "Successfully set up CPython (3.13.1)",
    "node: v22.12.0",
    "go version go1.24.3 linux/amd64",
]


def stamped(lines):
    return "\ufeff" + "".join(f"2026-06-11T11:16:21.3782060Z {line}\r\n" for line in lines)


def test_toolchains_actions_and_the_image():
    assert read_versions(stamped(LINES), 5.0) == JobVersions(
        toolchains={"python": "3.13.1", "node": "22.12.0", "go": "1.24.3"},
        actions={"actions/setup-python@v5": SHA},
        runner="ubuntu-24.04 20260607.184.1",
        started=5.0,
    )
