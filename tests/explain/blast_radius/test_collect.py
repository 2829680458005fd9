from pathlib import Path
from tempfile import mkdtemp

from firstbad.explain.blast_radius.collect import Findings, blast_radius
from firstbad.git.repo import Repo
from firstbad.git.store import Store
from firstbad.model import Commit
from firstbad.result import Bump, Hunk

LONG = "".join(f"x{number} = 0\n" for number in range(30))
SHOP = {
    "shop/__init__.py": "",
    "shop/money.py": LONG,
    "shop/cart.py": "from . import money\n",
    "shop/web.py": "import shop.cart\n",
    "shop/lonely.py": "a = 1\n",
    "tests/test_web.py": "from shop import web\n",
    "tests/test_other.py": "import shop\n",
    "requirements.txt": "pad==1.0\nsame==1\n",
    ".github/CODEOWNERS": "* @all\n/shop/money.py @org/payments\n",
}


def collect(history, culprit, clone=None, at_fault=()):
    store = Store.of(Repo(clone or history.path), Path(mkdtemp(dir=history.path.parent), "store"))
    parent = history.git("rev-parse", f"{culprit}^")
    return blast_radius(
        store,
        Commit(culprit, "", ""),
        parent,
        history.git("rev-parse", "HEAD"),
        Findings([Hunk(path, 1, 1, "") for path in at_fault]),
    )


def reasons(found, kind):
    return {item.target: item.reason for item in found.items if item.kind == kind}


def test_what_the_code_shows(history):
    history.commit(SHOP)
    changes = (
        "shop/money.py",
        "shop/lonely.py",
        "shop/migrations/0002.sql",
        ".github/workflows/ci.yml",
        "tox.ini",
    )
    found = collect(
        history,
        history.commit({**dict.fromkeys(changes, "b = 2\n"), "requirements.txt": "pad==2.0\nsame==1\n"}),
    )
    assert list(found.notes) == []
    assert reasons(found, "importer") == {
        "shop/cart.py": "imports `shop/money.py`",
        "shop/web.py": "imports `shop/money.py` through `shop/cart.py`",
    }
    assert list(reasons(found, "test")) == ["tests/test_web.py"]
    changed = reasons(found, "changed")
    assert changed["shop/money.py"] == "+1 −30 lines"
    for path, word in zip(changes[1:], ("no test", "migration", "workflow", "configuration"), strict=True):
        assert word in changed[path]
    assert list(found.bumps) == [Bump("pad", "1.0", "2.0", "requirements.txt")]
    assert reasons(found, "dependency") == {"pad": "moved from `1.0` to `2.0` in `requirements.txt`"}
    assert list(reasons(found, "owner")) == ["@all", "@org/payments"]


def test_importers_of_json(history):
    history.commit({"rates.json": "1", "a.js": "require('./rates.json')", "a.test.js": "require('./a')"})
    found = collect(history, history.commit({"rates.json": "2"}))
    assert (list(reasons(found, "importer")), list(reasons(found, "test"))) == (["a.js"], ["a.test.js"])


def test_importers_of_a_file_that_is_gone(history):
    history.commit(SHOP)
    found = collect(history, history.commit({"shop/money.py": None, "shop/cash.py": LONG}))
    assert reasons(found, "importer")["shop/cart.py"] == "imports `shop/money.py`"


def test_a_changed_package_file_reaches_the_modules_under_it(history):
    history.commit({**SHOP, "tests/test_web.py": "import shop.web\n"})
    found = collect(history, history.commit({"shop/__init__.py": "a = 1\n"}))
    assert set(reasons(found, "test")) == {"tests/test_web.py", "tests/test_other.py"}


def test_tests_in_the_file_itself_or_named_after_it(history):
    files = {
        "src/lib.rs": "#[cfg(test)]\nmod t { #[test] fn a() {} }\n",
        "Cart.java": "",
        "t/CartTest.java": "",
    }
    history.commit(files)
    found = collect(
        history, history.commit({"src/lib.rs": f"fn b() {{}}\n{files['src/lib.rs']}", "Cart.java": "x"})
    )
    assert reasons(found, "test") == {
        "src/lib.rs": "has tests of its own",
        "t/CartTest.java": "named after `Cart.java`",
    }
    assert not any("no test" in item.reason for item in found.items)


def test_a_wide_change_leaves_room_in_view_for_other_kinds(history):
    history.commit(SHOP)
    wide = {f"shop/m{number}.py": "" for number in range(120)}
    found = collect(history, history.commit({**wide, "shop/money.py": "", "requirements.txt": "pad==2\n"}))
    assert {item.kind for item in found.items[:10]} >= {"changed", "dependency", "test", "importer", "owner"}
    assert list(found.notes) == ["The blast radius lists the first 100 of 122 `changed` items."]


def test_a_lock_file_gives_the_versions_and_the_manifest_the_order(history):
    def files(n):
        packages = f'"node_modules/a": {{"version": "{n}.1"}}, "node_modules/z": {{"version": "{n}.5"}}'
        return {
            "package.json": f'{{"dependencies": {{"z": "^{n}"}}}}',
            "package-lock.json": f'{{"packages": {{{packages}}}}}',
        }

    history.commit(files(1))
    assert list(collect(history, history.commit(files(2))).bumps) == [
        Bump("z", "1.5", "2.5", "package-lock.json"),
        Bump("a", "1.1", "2.1", "package-lock.json"),
    ]


def test_what_history_shows(history):
    history.commit(SHOP)
    for n in range(4):
        history.commit(
            {"shop/money.py": f"{LONG}# {n}\n", "docs/money.md": f"{n}", f"once{n}.md": "", "was.md": f"{n}"}
        )
    history.commit({"was.md": None, "shop/money.py": LONG})
    history.git("tag", "v1")
    history.git("branch", "old")
    history.git("switch", "-qc", "side")
    text = LONG.replace("x20 = 0", "x20 = 1")
    culprit = history.commit({"shop/money.py": text})
    history.git("switch", "-q", "main")
    history.commit({"shop/money.py": f"a\nb\nc\n{LONG}"})
    history.merge("side")
    history.commit({"shop/money.py": (text := f"a\nb\nc\n{text}".replace("x17 = 0", "x17 = 5"))}, "Nearby")
    same = history.commit({"shop/money.py": text.replace("x20 = 1\n", "")}, "Drop x20")
    history.git("tag", "-a", "-m", "Two", "v2")
    found = collect(history, culprit)
    assert reasons(found, "co_change") == {
        "docs/money.md": "changed in 4 of the last 5 commits to `shop/money.py`, but not in this one"
    }
    assert reasons(found, "later_commit") == {
        same[:8]: "edits the culprit's lines in `shop/money.py`: Drop x20"
    }
    assert (list(reasons(found, "release")), set(reasons(found, "branch"))) == (["v2"], {"main", "side"})


def test_a_busy_file_and_many_tags_take_few_items(history):
    history.commit({"NEWS.md": "", "a.py": ""})
    culprit = history.commit({"NEWS.md": "new\n", "a.py": "a = 1\n"})
    news = []
    for n in range(11):
        news.append(history.commit({"NEWS.md": f"{n}\n"}, f"News {n}")[:8])
        history.git("tag", f"v{n:02}")
    code = history.commit({"a.py": "a = 2\n"}, "Two")
    found = collect(history, culprit)
    then = ", ".join(f"`{sha}`" for sha in news[1:6])
    assert list(reasons(found, "later_commit").items()) == [
        (code[:8], "edits the culprit's lines in `a.py`: Two"),
        (news[0], f"edits the culprit's lines in `NEWS.md` (then {then} and 5 more): News 0"),
    ]
    assert list(reasons(found, "release")) == ["v00", "v01", "v02", "v03", "v04", "v05", "v10"]
    assert reasons(found, "release")["v10"].endswith("as do 4 more before it")


def test_a_partial_clone_is_not_fetched_into(history, tmp_path):
    history.commit(SHOP)
    culprit = history.commit({"shop/money.py": "a = 1\n"})
    history.commit({"shop/money.py": "a = 2\n"})
    history.git("config", "uploadpack.allowFilter", "true")
    history.git("clone", "-q", "--filter=blob:none", history.path.as_uri(), str(tmp_path / "clone"))
    packs = set(tmp_path.rglob("*.pack"))
    found = collect(history, culprit, clone=tmp_path / "clone")
    assert set(tmp_path.rglob("*.pack")) == packs
    assert list(reasons(found, "changed")) == ["shop/money.py"]
    assert "shop/cart.py" in reasons(found, "importer")


def test_what_concerns_the_file_at_fault_leads_each_kind(history):
    late = "z`s.txt"  # No reason could be searched for this name.
    history.commit({"CODEOWNERS": "* @all\nz* @z\n"})
    culprit = history.commit({**{f"{number}.txt": "a\nb\n" for number in range(110)}, late: "a\n"})
    plain, led = collect(history, culprit), collect(history, culprit, at_fault={late})
    assert late not in reasons(plain, "changed")
    assert led.items[0].target == late
    assert (list(reasons(plain, "owner")), list(reasons(led, "owner"))) == (["@all", "@z"], ["@z", "@all"])


def test_the_checklist_has_only_what_evidence_ties_to_the_lines_at_fault(history):
    money = "def get(n):\n    return {}\n\n\ndef other():\n    return {}\n"
    history.commit(
        SHOP
        | {
            "shop/money.py": money.format(0, 0),
            "shop/cart.py": "from . import money\ndef total():\n    return money.get(1)\n",
            "shop/lonely.py": "{}.get(1)\n",
            "tests/test_a.py": "import shop.money\n",
        }
    )
    culprit = history.commit({"shop/money.py": money.format(1, 1), "README.md": "x"})
    for name in ("2.x", "someones-idea"):
        history.git("branch", name)
    history.git("tag", "v2.0")
    history.commit({"shop/money.py": money.format(1, 2)}, "Elsewhere")
    later = history.commit({"shop/money.py": money.format(3, 2)}, "There")
    history.git("tag", "v2.1")
    store = Store.of(Repo(history.path), history.path.parent / "store")
    findings = Findings([Hunk("shop/money.py", 2, 2, "", "get")], failure="tests/test_web.py::test_it")
    found = blast_radius(
        store, Commit(culprit, "", ""), history.git("rev-parse", f"{culprit}^"), later, findings
    )
    assert {(item.kind, item.target) for item in found.items if item.checklist} == {
        ("test", "tests/test_web.py"),
        ("caller", "shop/cart.py"),
        ("release", "v2.0"),
        ("branch", "2.x"),
        ("later_commit", later[:8]),
        ("owner", "@org/payments"),
    }
    assert "not tested" in reasons(found, "release")["v2.0"]
    assert set(reasons(found, "branch")) == {"2.x", "main", "someones-idea"}


def test_a_file_is_followed_through_a_rename_and_a_revert_is_seen(history):
    code = "def total_price():\n    return {}\n" + LONG
    parent = history.commit(
        {"cart.py": code.format(1), "shop.py": "from cart import total_price\ntotal_price()\n"}
    )
    culprit = history.commit({"cart.py": code.format(2)}, "Double it")
    history.git("branch", "2.x")
    history.git("switch", "-qc", "1.x")
    history.git("revert", "--no-edit", culprit)
    history.git("tag", "v1.1")
    history.git("switch", "-q", "main")
    history.commit({"cart.py": None, "basket.py": code.format(2)})
    edit = history.commit({"basket.py": code.format(3)}, "Treble it")
    store = Store.of(Repo(history.path), history.path.parent / "store")
    findings = Findings([Hunk("cart.py", 2, 2, "", "total_price")])
    found = blast_radius(store, Commit(culprit, "Double it", ""), parent, edit, findings)
    assert reasons(found, "later_commit") == {edit[:8]: "edits the culprit's lines in `basket.py`: Treble it"}
    assert list(reasons(found, "caller")) == ["shop.py"]
    assert "a revert of it" in reasons(found, "release")["v1.1"]
    assert [item.target for item in found.items if item.kind == "branch" and item.checklist] == ["2.x"]
