import contextlib

import pytest
from hypothesis import given
from hypothesis import strategies as st

from firstbad.errors import Untestable
from firstbad.replay.toolchains.version_file import read_versions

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
    ("go.mod", "go", "module m\n\ngo 1.21\ntoolchain go1.22.3\n", ["1.22.3", "1.21"]),
    (
        "uv.lock",
        "uv",
        '[[package]]\nname = "a"\nversion = "1"\n[[package]]\nname = "uv"\nversion = "0.8.1"\n',
        ["0.8.1"],
    ),
    ("dev.txt", "uv", "uvloop==1\nuv==0.8.1 \\\n  --hash=sha256:ab\n", ["==0.8.1"]),
    ("pyproject.toml", "uv", '[dependency-groups]\ndev = ["uvicorn>1", "uv>=0.8; os_name"]\n', [">=0.8"]),
    (".ruby-version", "ruby", "ruby-3.3.6\n", ["ruby-3.3.6"]),
    ("composer.lock", "php", '{"platform-overrides": {"php": "8.2"}}', ["8.2"]),
    ("global.json", "dotnet", '{"a": "//", // Why.\n/* So. */ "sdk": {"version": "8.0.100"}}', ["8.0.100"]),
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
