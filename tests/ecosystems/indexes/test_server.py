import json
import urllib.request
from urllib.error import HTTPError

import pytest

from firstbad.ecosystems.indexes.server import FilteringIndex
from firstbad.ecosystems.indexes.upstream import Upstream
from firstbad.packages import NPM, PYPI, AsOf
from tests.support.history import START
from tests.support.package_index import PackageIndex

fetch = urllib.request.build_opener(urllib.request.ProxyHandler({})).open


def test_latest_is_the_newest_stable_release_of_that_time():
    with PackageIndex() as real, FilteringIndex() as index, index.view(AsOf(START)) as view:
        for version, day in (("1.9.0", -3), ("1.10.0", -2), ("2.0.0-rc.1", -1), ("2.0.0", 1)):
            real.publish("left", version, day)
        page = json.load(fetch(view.address_of(Upstream(NPM, f"{real.url}/npm/")) + "left"))
    assert list(page["versions"]) == ["1.9.0", "1.10.0", "2.0.0-rc.1"]
    assert "2.0.0" in page["time"]  # For pnpm, should a lock file name it.
    assert page["dist-tags"] == {"latest": "1.10.0"}


def test_credentials_serve_only_those_who_know_the_address_and_only_their_host():
    with PackageIndex("Bearer right") as real, FilteringIndex() as index, index.view(AsOf()) as view:
        real.publish("tool", "1.0", 1)
        right, wrong = (
            Upstream(PYPI, f"{real.url}/simple/", f"Bearer {word}") for word in ("right", "wrong")
        )
        assert b"tool-1.0" in fetch(view.address_of(right) + "Tool/").read()
        for address in (view.address_of(right).replace(index.secret, "other"), view.address_of(wrong)):
            with pytest.raises(HTTPError, match=r"40[34]") as refused:
                fetch(f"{address}tool/")
            refused.value.close()
    assert view.refused == {real.url.removeprefix("http://"): 401}
    assert not right.authorizes("http://127.0.0.1:1/files/tool.whl")
    assert "right" not in repr(right)
