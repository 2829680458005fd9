import pytest

from firstbad.report.reasons.toolchains import SetupTask


@pytest.mark.parametrize(
    ("output", "cause"),
    [
        (
            "[ERR_PNPM_FETCH_404] GET a.tgz\n\nNo authorization header was set.",
            "[ERR_PNPM_FETCH_404] GET a.tgz",
        ),
        ("ERROR: No matching distribution\n[notice] Upgrade pip", "ERROR: No matching distribution"),
        ("Resolving\nIt broke", "It broke"),
    ],
)
def test_a_failed_install_is_told_by_its_error_and_not_by_the_advice_after_it(output, cause):
    assert str(SetupTask.RUN.failed("install", 1, output)) == f"install failed: {cause}"
