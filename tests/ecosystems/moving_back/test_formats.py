"""Forms that the real installs of tests/explain/bumps/test_commits.py do not have."""

import json
import tomllib

import yaml

from firstbad.ecosystems.dependency_files import kind_of, versions
from firstbad.ecosystems.moving_back.documents import toml_text
from firstbad.ecosystems.moving_back.interface import ChangedFile


def mover(path, old, new, beside=None):
    return kind_of(path).move_back(
        ChangedFile(path, {path: old, **(beside or {})}, {path: new, **(beside or {})})
    )


def moved_back(path, old, new, *names, beside=None):
    return mover(path, old, new, beside).rewrite(set(names), {})


def test_a_list_keeps_options_markers_and_comments():
    def listed(pad, other):
        pins = f"Pad_Lib[x]=={pad}.0 ; python_version<'3.9'\nother == {other}  # why\npad.lib=={pad}.1 --hash=a:{pad}"
        return f"--index-url http://127.0.0.1/simple\n-e .\n{pins}"

    text = moved_back("constraints.txt", listed(1, 1), listed(2, 2), "pad-lib")
    assert sorted(text.splitlines()) == sorted(listed(1, 2).splitlines())


def test_a_manifest_keeps_its_other_changes():
    old = '[project]\ndependencies = ["pad<2", "gone"]\n[dependency-groups]\ndev = [{include-group = "a"}, "x==1"]'
    more = '[tool.a."b c"]\nwhen = 2020-01-02\nlist = [{ text = "\\u007f é", number = inf }]\n'
    new = old.replace('"pad<2", "gone"', '"pad<3", "added"').replace("x==1", "x==2") + f"\n{more}"
    data = tomllib.loads(moved_back("pyproject.toml", old, new, "pad", "gone", "added"))
    assert data == tomllib.loads(new) | {"project": {"dependencies": ["pad<2", "gone"]}}


def npm_lock(root, **entries):
    packages = {"node_modules/" + path.replace("__", "/node_modules/"): it for path, it in entries.items()}
    return json.dumps({"lockfileVersion": 3, "packages": {"": {"dependencies": root}, **packages}})


def test_npm_nests_an_old_dependency_and_ties_a_peer():
    def lock(major):
        needs, peer = ({group: {"base": f"^{major}"}} for group in ("dependencies", "peerDependencies"))
        version = {"version": f"{major}.0.0"}
        root = dict.fromkeys(("pad", "base", "plugin"), "*")
        return npm_lock(root, pad=version | needs, base=version, plugin=version | peer)

    found = mover("package-lock.json", lock(1), lock(2))
    entries = json.loads(found.rewrite({"pad"}, {}))["packages"]
    assert {
        folder.replace("node_modules/", ""): it["version"] for folder, it in entries.items() if folder
    } == {
        "base": "2.0.0",
        "pad": "1.0.0",
        "pad/base": "1.0.0",
        "plugin": "2.0.0",
    }
    assert found.ties == {"base": {"pad", "plugin"}, "plugin": {"base"}}


def test_npm_lock_version_1():
    def lock(pad, other):
        nested = {"requires": {"base": f"^{pad}"}, "dependencies": {"base": {"version": f"{pad}.0.0"}}}
        entries = {"base": {"version": f"{other}.0.0"}, "pad": {"version": f"{pad}.0.0", **nested}}
        return {"lockfileVersion": 1, "dependencies": entries}

    manifest = {"package.json": '{"dependencies": {"pad": "*", "base": "*"}}'}
    text = moved_back(
        "package-lock.json", json.dumps(lock(1, 7)), json.dumps(lock(2, 8)), "pad", beside=manifest
    )
    assert json.loads(text) == lock(1, 8)


def test_pnpm_lock_version_6():
    def lock(pad, base):
        own = {"@a/pad": {"specifier": f"^{pad}", "version": pad}}
        packages = {f"/@a/pad@{pad}": {"dependencies": {"base": base}}, f"/base@{base}": {"dev": False}}
        return {"lockfileVersion": "6.0", "dependencies": own, "packages": packages}

    old, new = (yaml.dump(lock(version, version)) for version in ("1.0.0", "1.1.0"))
    assert yaml.safe_load(moved_back("pnpm-lock.yaml", old, new, "@a/pad")) == lock("1.0.0", "1.1.0")


def test_yarn_keeps_its_own_patches_and_what_an_extension_needs():
    def lock(typescript, other):
        patch = f"typescript@patch:typescript@npm%3A{{}}{typescript}#optional!builtin<compat/typescript>"
        needs = f'  dependencies:\n    other: "npm:^{other}"\n    typescript: "npm:^{typescript}"\n'
        entries = [
            ("app@workspace:.", "0.0.0-use.local", "app@workspace:.", needs),
            ("extension@npm:^1.0.0", "1.0.0", "extension@npm:1.0.0", ""),
            (f"other@npm:^{other}", other, f"other@npm:{other}", ""),
            (f"typescript@npm:^{typescript}", typescript, f"typescript@npm:{typescript}", ""),
            (patch.format("^"), typescript, patch.format(""), ""),
        ]
        form = '"{}":\n  version: {}\n  resolution: "{}"\n{}  languageName: node\n'
        return "\n".join(["__metadata:\n  version: 8\n", *(form.format(*entry) for entry in entries)])

    assert moved_back("yarn.lock", lock("5.0.0", "1.0.0"), lock("5.1.0", "2.0.0"), "typescript") == lock(
        "5.0.0", "2.0.0"
    )


def test_uv_points_dependents_at_the_versions_of_a_forked_package():
    def lock(kit, *bases):
        source = {"registry": "here"}
        forks = [{"name": "base", "version": it, "source": source, "marker": f"m{it}"} for it in bases]
        needs = forks if forks[1:] else [{"name": "base"}]
        packages = [
            {"name": "app", "version": "0", "source": {"virtual": "."}, "dependencies": [{"name": "kit"}]},
            *({"name": "base", "version": it, "source": source} for it in bases),
            {"name": "kit", "version": kit, "source": source, "dependencies": needs},
        ]
        return toml_text({"version": 1, "package": packages})

    old, new = lock("1", "1"), lock("2", "1", "2")
    _, base, kit = tomllib.loads(moved_back("uv.lock", old, new, "base"))["package"]
    assert (base["version"], kit["version"]) == ("1", "2")
    assert kit["dependencies"] == [{"name": "base", "marker": "m1"}, {"name": "base", "marker": "m2"}]
    assert moved_back("uv.lock", old, new, "kit") == lock("1", "1", "2")


def test_go_moves_requirements_and_leaves_what_is_excluded():
    def go_mod(version, more):
        return f"module a\nrequire (\n\tx/pad {version}\n\tx/kit {version}\n{more})\nexclude (\n\tx/pad v0.9.0\n)\n"

    text = moved_back(
        "go.mod", go_mod("v1.0.0", "\tx/gone v1.0.0 // indirect\n"), go_mod("v1.1.0", ""), "x/pad"
    )
    assert versions("go.mod", text.encode()) == {
        "x/pad": {"v1.0.0"},
        "x/kit": {"v1.1.0"},
        "x/gone": {"v1.0.0"},
    }
    assert "\tx/pad v0.9.0\n" in text
