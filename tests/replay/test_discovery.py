import pytest

from firstbad.replay import discovery
from firstbad.report.messages.init import HostNeed
from tests.support.workflows import job, jobs, parsed

FILES = {
    "prepare.sh": "sudo mount -t tmpfs none /mnt\n",
    "rust-toolchain.toml": 'channel = "nightly-2026-01-01"',
}


def test_jobs_that_test_come_first():
    workflow = jobs("""
        lint: {runs-on: ubuntu-latest, steps: [run: ruff check]}
        mac: {runs-on: macos-14, steps: [run: pytest]}
        stack: {runs-on: ubuntu-latest, steps: [run: docker compose up -d, run: pytest]}
        release: {runs-on: ubuntu-latest, steps: [run: python -m build, run: twine upload dist/*]}
        done: {needs: [lint, mac], if: always(), steps: [run: exit 1]}
        """)
    found = discovery.test_jobs(parsed(workflow))
    assert [(job.key, job.tests) for job in found] == [("stack", True), ("lint", False), ("mac", True)]


@pytest.mark.parametrize(
    ("step", "settings", "need"),
    [
        ("run: sudo apt-get update && sudo -E apt-get -y install a", "", None),
        ("run: echo docker", "services: {db: {image: postgres}}", None),
        ("{run: sudo make install, if: runner.os == 'macOS'}", "", None),
        ("run: sudo make install", "container: debian", None),
        ("run: sudo systemctl start mysql", "", HostNeed.ROOT),
        ("run: npx playwright install --with-deps", "", HostNeed.ROOT),
        ("run: ./prepare.sh", "", HostNeed.ROOT),
        ("run: docker compose up -d", "", HostNeed.DOCKER),
        ("run: echo TOOL=cross >> $GITHUB_ENV, run: $TOOL build", "env: {TOOL: make}", HostNeed.DOCKER),
        ("run: swift build", "", HostNeed.SOFTWARE),
        ("uses: haskell-actions/setup@v2", "", HostNeed.ACTION),
        ("uses: ruby/setup-ruby@v1", "", HostNeed.VERSIONS),
        ("uses: erlef/setup-beam@v1", "", None),
        ("run: cargo fetch", "", HostNeed.RUST),
        (
            "{uses: dtolnay/rust-toolchain@master, with: {toolchain: '${{ matrix.rust }}'}}",
            "strategy: {matrix: {rust: [stable, beta]}}",
            HostNeed.RUST,
        ),
        ("run: 'true'", "services: {db: {image: a, options: --privileged}}", HostNeed.SERVICE),
    ],
)
def test_a_job_says_why_it_needs_the_host(step, settings, need):
    workflow = parsed(job(f"[{step}, run: pytest, run: sudo reboot]", settings), FILES)
    found = discovery.test_jobs(workflow)[0].host_need()
    assert (found and found[1][0]) == need
