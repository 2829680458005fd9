import pytest

from firstbad.frameworks.common.symptoms import normalised


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("assert 3 == 2.5 for '/api/users' and 0xff", "assert 3 == 2.5 for '/api/users' and 0xff"),
        ("<tests.test_a.Cart object at 0x7f3a2c1d9e50>", "<Cart object at <address>>"),
        ("no /scratch/firstbad-a_b/2/tmp/x in /scratch/firstbad-a_b/2/work/app/calc.py", "no <tmp> in <tmp>"),
        ("no '/tmp/pytest-7/test_a0/x' in /home/runner/work/app/app/calc.py", "no '<tmp>' in calc.py"),
        ("ECONNREFUSED 127.0.0.1:43117, pid 4711", "ECONNREFUSED 127.0.0.1:<port>, pid <number>"),
        ("dist/a-4.69.2.dev3+g3f6722679-py3.whl needs b 1.2.3", "dist/a-<version>-py3.whl needs b 1.2.3"),
        ("v1.2.0-14-g2414721-dirty or 0.11+2.g1076c97", "v<version> or <version>"),
        ("src/a.js:12:3 (line 7) took 1.52s", "<place> (line <number>) took <duration>"),
        ("123e4567-e89b-12d3-a456-426614174000 at 2026-03-01T10:00:00.12Z", "<id> at <time>"),
    ],
)
def test_only_what_differs_from_run_to_run_goes(text, expected):
    assert normalised(text) == expected
