from firstbad.replay import discovery
from tests.support.workflows import jobs, parsed


def test_jobs_that_test_come_first_and_say_when_they_need_the_host():
    workflow = jobs("""
        lint: {runs-on: ubuntu-latest, steps: [run: ruff check]}
        mac: {runs-on: macos-14, steps: [run: pytest]}
        stack: {runs-on: ubuntu-latest, steps: [run: docker compose up -d, run: pytest]}
        release: {runs-on: ubuntu-latest, steps: [run: python -m build, run: twine upload dist/*]}
        done: {needs: [lint, mac], if: always(), steps: [run: exit 1]}
        """)
    found = discovery.test_jobs(parsed(workflow))
    assert [(job.key, job.tests, job.needs_host) for job in found] == [
        ("stack", True, "its steps use Docker or the runner's own services"),
        ("lint", False, None),
        ("mac", True, "it runs on macOS"),
    ]
    assert any("replayed" in line and "ruff check" in line for line in found[1].plan)
