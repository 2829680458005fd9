import pytest

from firstbad.ecosystems import installed


def test_each_installers_lines():
    log = (
        "Successfully installed Flask-2.2.2 typing-extensions-4.8.0\r\n"
        " - click==8.0.0\n + click==8.1.7\n"
        "  - Installing attrs (23.1.0)\n  - Downgrading idna (3.6 -> 3.4)\n"
        "+ @scope/left 1.2.3\nSuccessfully installed uv version 0.5.1\n"
    )
    assert {each.name: each.version for each in installed.in_log(log)} == {
        "flask": "2.2.2",
        "typing-extensions": "4.8.0",
        "click": "8.1.7",
        "attrs": "23.1.0",
        "idna": "3.4",
        "@scope/left": "1.2.3",
    }


@pytest.mark.parametrize(
    ("script", "installs"),
    [
        *(
            (line, True)
            for line in ("tox -e py", "python -m nox", "pip -q install .", "uvx ruff", "npm --silent install")
        ),
        *((line, False) for line in ("pytest", "cat tox.ini", "npm test", "pytest tests/nox/", "npx jest")),
    ],
)
def test_which_commands_install(script, installs):
    assert installed.starts_an_installer(script) is installs
