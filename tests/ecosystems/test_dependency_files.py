import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from firstbad.ecosystems.dependency_files import dependency_part, is_dependency_file, versions

FILES = [
    ("requirements/dev.txt", "# pins\n-r base.txt\nMy_Pad[x] == 1.2.3 \\\n    --hash=sha256:ab\n", "my-pad"),
    ("requirements.txt", "pad==1.2.3 ; python_version > '3'  # why\n./local\n", "pad"),
    ("pyproject.toml", '[project]\ndependencies = ["pad==1.2.3"]\n', "pad"),
    ("pyproject.toml", '[tool.poetry.group.dev.dependencies]\npad = {version = "1.2.3"}\n', "pad"),
    ("uv.lock", 'version = 1\n\n[[package]]\nname = "pad"\nversion = "1.2.3"\n', "pad"),
    ("Cargo.lock", '[[package]]\nname = "pad"\nversion = "1.2.3"\ndependencies = [\n "x",\n]\n', "pad"),
    ("Cargo.toml", '[workspace.dependencies]\npad = { version = "1.2.3" }\nown = { path = "own" }\n', "pad"),
    ("Pipfile.lock", '{"_meta": {"a": "b"}, "default": {"pad": {"version": "==1.2.3"}}}', "pad"),
    ("web/package.json", '{"version": "9.0.0", "devDependencies": {"pad": "1.2.3"}}', "pad"),
    ("package-lock.json",
     '{"packages": {"": {}, "node_modules/a/node_modules/@s/pad": {"version": "1.2.3"}}}', "@s/pad"),
    ("package-lock.json", '{"dependencies": {"a": {"dependencies": {"pad": {"version": "1.2.3"}}}}}', "pad"),
    ("yarn.lock", '# v1\n\n"@s/pad@^1.0.0", "@s/pad@^1.2":\n  version "1.2.3"\n', "@s/pad"),
    ("yarn.lock", '__metadata:\n  version: 8\n\n"pad@npm:^1.0.0":\n  version: 1.2.3\n', "pad"),
    ("pnpm-lock.yaml",
     "packages:\n\n  '@s/pad@1.2.3':\n    a: b\nsnapshots:\n  '@s/pad@1.2.3(x@2.0.0)': {}\n", "@s/pad"),
    ("pnpm-lock.yaml", "packages:\n\n  /pad/1.2.3_x@2.0.0:\n    dev: true\n", "pad"),
    ("bun.lock", '{"packages": {"@s/pad": ["@s/pad@1.2.3", "", {}],\n}}', "@s/pad"),
    ("Gemfile.lock", "GEM\n  specs:\n    pad (1.2.3)\n      x (>= 1)\n", "pad"),
    ("composer.lock", '{"packages": [{"name": "s/pad", "version": "1.2.3"}]}', "s/pad"),
    ("gradle.lockfile", "org.s:pad:1.2.3=runtimeClasspath\nempty=\n", "org.s:pad"),
    ("pom.xml", "<dependency><artifactId>pad</artifactId>\n <version>1.2.3</version></dependency>", "pad"),
]  # fmt: skip


@pytest.mark.parametrize(("path", "text", "package"), FILES)
def test_each_format_however_it_was_saved(path, text, package):
    assert is_dependency_file(path)
    windows = text.replace("\n", "\r\n")
    for content in (text.encode(), windows.encode("utf-8-sig"), windows.encode("utf-16")):
        assert versions(path, content) == {package: {"1.2.3"}}


def test_go_mod_honours_replace_and_exclude():
    text = (
        "module example.com/m\ngo 1.22\nrequire example.com/a v1.0.0\n"
        "require (\n\texample.com/b v2.0.0 // indirect\n\texample.com/c v1.0.0\n)\n"
        "exclude (\n\texample.com/a v0.9.0\n)\nreplace example.com/c => ../c\n"
    )
    found = versions("go.mod", text.encode())
    assert found == {"example.com/a": {"v1.0.0"}, "example.com/b": {"v2.0.0"}, "example.com/c": {"../c"}}


@pytest.mark.parametrize(
    ("path", "content"),
    [("package.json", b"<<<<"), ("package.json", b"[" * 10**5), ("Cargo.toml", b"[a"), ("setup.py", b"")],
)
def test_an_unreadable_file_is_not_an_empty_one(path, content):
    assert versions(path, content) is None


@settings(max_examples=300)
@given(st.sampled_from(FILES), st.integers(0, 99), st.integers(0, 9), st.text('[]{}",:=@ \n1a', max_size=4))
def test_a_damaged_file_never_raises(sample, at, removed, added):
    path, text, _ = sample
    found = versions(path, (text[:at] + added + text[at + removed :]).encode())
    assert all(isinstance(version, str) for pins in (found or {}).values() for version in pins)


@pytest.mark.parametrize("path", ["src/requirements.py", "docs/notes.txt", "package.json.md"])
def test_other_files_are_not_dependency_files(path):
    assert not is_dependency_file(path)


def test_a_run_of_escaped_quotes_is_refused():
    """Each quote once started a scan to the end of the file."""
    assert versions("package.json", b'\\"' * 200_000) is None


@pytest.mark.parametrize(
    "path", ["app/settings.gradle.kts", "src/App.fsproj", "pylock.dev.toml", "ios/Podfile", "SETUP.PY"]
)
def test_files_are_known_by_name_or_pattern(path):
    assert is_dependency_file(path)


@pytest.mark.parametrize(
    ("path", "text"),
    [
        ("package.json", '{"version": "OWN", "dependencies": {"pad": "PAD"}}'),
        ("package-lock.json", '{"version": "OWN", "packages": {"": {"version": "OWN"}, "pad": "PAD"}}'),
        ("pyproject.toml", '[project]\nversion = "OWN"\ndependencies = ["PAD"]\n'),
    ],
)
def test_a_release_of_the_project_itself_installs_the_same(path, text):
    part = dependency_part(path, text.encode())
    assert dependency_part(path, text.replace("OWN", "2").replace("\n", "\r\n").encode()) == part
    assert dependency_part(path, text.replace("PAD", "2").encode()) != part
    assert dependency_part(path, b"[" + text.encode()) != dependency_part(path, b"[")
