import pytest

from firstbad.ecosystems.moving_back.semver import satisfies


@pytest.mark.parametrize(
    ("wanted", "served", "refused"),
    [
        ("^1.2.3", "1.2.3 1.9.0", "1.2.2 2.0.0 1.3.0-rc.1"),
        ("^0.2.3", "0.2.9", "0.3.0"),
        ("~1.2", "1.2.0 1.2.9", "1.3.0"),
        (">= 1.2 < 2", "1.2.0 1.99.0", "1.1.9 2.0.0"),
        ("1.x || 3 - 4.1", "1.5.0 4.1.7", "2.0.0 4.2.0"),
        ("npm:other@^2.0.0-beta.1", "2.0.0-beta.1 2.0.0", "1.0.0"),
        ("*", "0.0.1", ""),
    ],
)
def test_ranges(wanted, served, refused):
    assert all(satisfies(version, wanted) is True for version in served.split())
    assert all(satisfies(version, wanted) is False for version in refused.split())


def test_a_tag_or_an_address_is_no_range():
    assert [satisfies("1.0.0", wanted) for wanted in ("latest", "github:a/b")] == [None, None]
