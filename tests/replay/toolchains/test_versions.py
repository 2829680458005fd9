import pytest
from hypothesis import given
from hypothesis import strategies as st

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
    assert [v for v in f"{admitted} {refused}".split() if wanted.contains(version_in(v))] == admitted.split()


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
    assert VersionSpec(wanted.conda_spec()).matches(Version(".".join(map(str, version)))) == wanted.contains(
        version
    )
