from types import SimpleNamespace

import pytest
from hypothesis import given
from hypothesis import strategies as st

from firstbad.explain.imports import LANGUAGES, imported_by
from firstbad.git.repo import Repo


@pytest.fixture
def reach(history):
    def reach(start, files):
        found = imported_by(Repo(history.path), history.commit(files), [start, "no/such/file.py"])
        assert found.pop(start) == 0
        return found

    return reach


def test_python(reach):
    files = {
        "tests/test_cart.py": "import os, helpers\nfrom shop import (\n  cart as c,  # (it)\n  VERSION)\n",
        "tests/helpers.py": '"""Like so:\nimport shop.unused\n"""\nimportlib.import_module("shop.plugin")\n',
        "tests/conftest.py": "",
        "src/shop/__init__.py": "",
        "src/shop/cart.py": "def f():\n    from .money.round import half_up\n",
        "src/shop/money/round.py": "try: from .. import \\\n  rates\nexcept ImportError: pass\n",
        "src/shop/rates.py": "import json\nfrom shop import cart\n",
        "src/shop/plugin.py": "",
        "src/shop/unused.py": "",
        "tools/json.py": "",
        "other/helpers.py": "",
    }
    assert reach("tests/test_cart.py", files) == {
        "tests/helpers.py": 1,
        "tests/conftest.py": 1,
        "src/shop/__init__.py": 1,
        "src/shop/cart.py": 1,
        "src/shop/plugin.py": 2,
        "src/shop/money/round.py": 2,
        "src/shop/rates.py": 3,
    }


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_a_file_saved_on_windows(reach, encoding):
    assert reach("a.py", {"a.py": "import b\r\nimport c\r\n".encode(encoding), "b.py": "", "c.py": ""}) == {
        "b.py": 1,
        "c.py": 1,
    }


def test_javascript_and_typescript(reach):
    files = {
        "base.json": "{}",
        "tsconfig.base.json": '{ // Aliases\n"compilerOptions": {"paths": {"@/*": ["./app/src/*"],},},}',
        "app/tsconfig.json": '{"extends": "../tsconfig.base.json"}',
        "app/a.test.ts": "import {\n a } from './src/a.js'\n// import './src/unused'\nimport 'react'\n",
        "app/src/a.ts": 'export * from "@/views"\nconst m = await import("@shop/money")\n',
        "app/src/views/index.tsx": "const data = require('../data.json')\nimport '@shop/money/tax'",
        "app/src/data.json": "{}",
        "app/src/unused.ts": "",
        "money/package.json": '{"name": "@shop/money", "exports": {".": {"import": "./dist/main.js"}}}',
        "money/src/main.ts": "",
        "money/src/tax.ts": "",
    }
    assert reach("app/a.test.ts", files) == {
        "app/src/a.ts": 1,
        "app/src/views/index.tsx": 2,
        "money/src/main.ts": 2,
        "app/src/data.json": 3,
        "money/src/tax.ts": 3,
    }


def test_go(reach):
    files = {
        "svc/go.mod": "module example.com/shop\n",
        "svc/cart/cart_test.go": "package cart\n",
        "svc/cart/cart.go": 'package cart\nimport (\n\t"fmt" // (std)\n\tm "example.com/shop/money"\n)\n',
        "svc/money/round.go": 'package money\nimport "example.com/shop"\nimport "example.com/shopping/x"\n',
        "svc/money/round_test.go": "package money\n",
        "svc/shop.go": "package shop\n",
        "svc/x/x.go": "package x\n",
    }
    assert reach("svc/cart/cart_test.go", files) == {
        "svc/cart/cart.go": 1,
        "svc/money/round.go": 2,
        "svc/shop.go": 3,
    }


def test_rust(reach):
    files = {
        "shop/Cargo.toml": '[package]\nname = "my-shop"\n',
        "shop/tests/cart.rs": "mod common;\nuse my_shop::cart::{self, items::Item as I};\nuse std::fmt;\n",
        "shop/tests/common/mod.rs": "",
        "shop/src/lib.rs": "pub mod cart; mod tax; mod unused;",
        "shop/src/cart.rs": "mod items;\nfn f() { crate::tax::f() }\n#[cfg(test)] mod t { use super::*; }",
        "shop/src/cart/items.rs": "use super::Cart;\nuse money::round::half_up;",
        "shop/src/tax.rs": "",
        "shop/src/unused.rs": "",
        "money/Cargo.toml": '[package]\nversion = "1.0.0"\nname = "money"\n',
        "money/src/lib.rs": "pub mod round;",
        "money/src/round/mod.rs": "",
    }
    assert reach("shop/tests/cart.rs", files) == {
        "shop/tests/common/mod.rs": 1,
        "shop/src/cart.rs": 1,
        "shop/src/cart/items.rs": 1,
        "shop/src/tax.rs": 2,
        "money/src/round/mod.rs": 2,
    }


WORDS = (
    "import ",
    "from ",
    "use ",
    "mod ",
    "require",
    "crate",
    "super",
    "::",
    "as ",
    *"a./\\(){},;*\"'`#@ \n",
)


@pytest.mark.parametrize("language", LANGUAGES)
@given(text=st.lists(st.sampled_from(WORDS), max_size=20).map("".join))
def test_any_text_can_be_scanned(language, text):
    tree = SimpleNamespace(
        files=dict.fromkeys(["a.py", "a.js", "a.go", "a.rs", "lib.rs"]), read=lambda paths: []
    )
    assert set(language(tree).imports("b", text)) <= {None, *tree.files}
