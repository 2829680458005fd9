import contextlib
import datetime

import pytest
from hypothesis import given
from hypothesis import strategies as st

from firstbad.errors import Untestable
from firstbad.replay.toolchains import version_files
from firstbad.replay.toolchains.java import java_range
from firstbad.replay.toolchains.node import node_range
from firstbad.replay.toolchains.version_file import read_versions
from firstbad.replay.toolchains.versions import parse_range, version_in


@pytest.mark.parametrize(
    ("text", "admitted", "refused"),
    [
        ("3.1", "3.1.4", "3.10.0 3.0.9"),
        ("3.x", "3.0.0 3.14.1", "2.7.18 4.0.0"),
        ("v20.11.1", "20.11.1", "20.11.2"),
        ("1.22.x", "1.22 1.22.9", "1.23.0"),
        ("^1.2.3", "1.2.3 1.9.0", "1.2.2 2.0.0"),
        ("^0.2.3", "0.2.9", "0.3.0"),
        ("~1.21.3", "1.21.8", "1.22.0"),
        ("~=3.9", "3.9.0 3.13.0", "4.0.0 3.8.9"),
        ("~=3.9.1", "3.9.7", "3.10.0"),
        (">=3.9, <3.12, !=3.9.0", "3.11.9", "3.12.0 3.8.0"),
        (">= 18 <=20", "20.9.0", "21.0.0"),
        (">18", "19.0.0", "18.5.0"),
        ("^18.18 || >=22", "18.19.0 24.0.0", "20.0.0"),
        ("3.13.0-alpha - 3.13", "3.13.5", "3.14.0"),
        ("==3.12.*", "3.12.4", "3.13.0"),
        ("1.25rc1", "1.25.0", "1.24.0"),
    ],
)
def test_ranges(text, admitted, refused):
    wanted = parse_range(text)
    assert [v for v in f"{admitted} {refused}".split() if wanted.admits(version_in(v))] == admitted.split()


@pytest.mark.parametrize("text", ["", "tip", "3.12; rm", "--index=x", "1" * 300])
def test_what_is_no_range_is_refused(text):
    with pytest.raises(ValueError):  # noqa: PT011
        parse_range(text)


@given(st.text("0123.x*^~<>=|, -", max_size=12), st.tuples(*[st.integers(0, 3)] * 3))
def test_conda_is_asked_for_the_same_versions(text, version):
    from rattler import Version, VersionSpec

    try:
        wanted = parse_range(text)
    except ValueError:
        return
    assert VersionSpec(wanted.spelled()).matches(Version(".".join(map(str, version)))) == wanted.admits(
        version
    )


@pytest.mark.parametrize(
    ("text", "day", "major"),
    [
        ("lts/*", "2025-06-01", "22"),
        ("lts/*", "2025-11-02", "24"),
        ("lts/-1", "2026-12-01", "24"),
        ("lts/*", "2027-12-01", "27"),
        ("lts/Iron", "2026-01-01", "20"),
    ],
)
def test_node_aliases(text, day, major):
    assert node_range(text, datetime.date.fromisoformat(day)).text == major


@pytest.mark.parametrize(
    ("text", "version"), [("1.8", (8, 0, 4)), ("temurin-21.0.2+13", (21, 0, 2)), ("17.0.9-tem", (17, 0, 9))]
)
def test_java_names(text, version):
    assert java_range(text).admits(version)
    assert not java_range(text).admits((11, 0, 2))


FILES = [
    (".python-version", "python", "# ours\n3.12\n3.11\n", ["3.12", "3.11"]),
    ("pyproject.toml", "python", '[project]\nrequires-python = ">=3.10"\n', [">=3.10"]),
    ("pyproject.toml", "python", '[tool.poetry.dependencies]\npython = "^3.9"\n', ["^3.9"]),
    ("pyproject.toml", "uv", '[tool.uv]\nrequired-version = "==0.5.1"\n', ["==0.5.1"]),
    ("Pipfile", "python", '[requires]\npython_version = "3.11"\n', ["3.11"]),
    (".nvmrc", "node", "v20.1.0  # why\n", ["v20.1.0"]),
    (".tool-versions", "node", "golang 1.22\nnodejs 20.1.0\n", ["20.1.0"]),
    ("mise.toml", "node", '[tools]\nnode = "22"\n', ["22"]),
    ("package.json", "node", '{"engines": {"node": ">=18"}, "volta": {"node": "20.0.0"}}', ["20.0.0"]),
    ("package.json", "node", '{"devEngines": {"runtime": [{"name": "node", "version": "^22"}]}}', ["^22"]),
    ("package.json", "pnpm", '{"packageManager": "pnpm@9.1.0+sha512.ab"}', ["9.1.0"]),
    ("package.json", "pnpm", '{"packageManager": "yarn@4.0.0"}', []),
    ("go.mod", "go", "module m\n\ngo 1.21 // least\n", ["1.21"]),
    ("go.mod", "go", "module m\n\ngo 1.21\ntoolchain go1.22.3\n", ["1.22.3"]),
    (".sdkmanrc", "java", "java=21.0.2-tem\n", ["21.0.2-tem"]),
    ("rust-toolchain", "rust", "1.75.0\n", ["1.75.0"]),
    ("rust-toolchain", "rust", '[toolchain]\nchannel = "1.75"\n', ["1.75"]),
]


@pytest.mark.parametrize(
    ("encoding", "newline"), [("utf-8", "\n"), ("utf-8-sig", "\r\n"), ("utf-16", "\r\n")]
)
def test_version_files_however_they_are_saved(tmp_path, encoding, newline):
    for name, tool, text, versions in FILES:
        (tmp_path / name).write_text(text, encoding, newline=newline)
        assert read_versions(tmp_path, name, tool) == versions, name


@given(file=st.sampled_from(FILES), cut=st.integers(0, 60), junk=st.binary(max_size=6))
def test_a_damaged_file_gives_versions_or_a_reason(tmp_path_factory, file, cut, junk):
    name, tool, text, _ = file
    folder = tmp_path_factory.mktemp("damaged")
    (folder / name).write_bytes(text[:cut].encode() + junk + text[cut + 1 :].encode())
    with contextlib.suppress(Untestable):
        assert all(isinstance(version, str) for version in read_versions(folder, name, tool))


def test_a_link_out_of_the_workspace_is_not_read(tmp_path):
    (tmp_path / "private").write_text("20")
    (tmp_path / "work").mkdir()
    (tmp_path / "work/.nvmrc").symlink_to(tmp_path / "private")
    with pytest.raises(Untestable, match="outside the workspace"):
        read_versions(tmp_path / "work", ".nvmrc", "node")


def test_a_huge_file_is_refused_by_name(tmp_path):
    (tmp_path / ".nvmrc").write_bytes(b"2" * 1_000_001)
    with pytest.raises(Untestable, match=r"`\.nvmrc` is over the limit"):
        read_versions(tmp_path, ".nvmrc", "node")


def test_files_that_need_a_new_install():
    assert version_files("actions/setup-node@v4", {"node-version-file": "./web/.nvmrc"}) == ("web/.nvmrc",)
    assert version_files("Actions/Setup-Python@v5", {}) == (".python-version",)
    assert version_files("actions/cache@v4", {"file": "x"}) == ()
