import pytest

from firstbad.errors import Unsupported, Untestable
from firstbad.request import Options
from tests.support.workflows import CI, jobs, replay, replayer

BUILD_THEN_TEST = """
    build:
      runs-on: RUNNER
      steps:
        - uses: actions/checkout@v4
        - {name: Build, run: 'mkdir -p dist/lib; cp source dist/lib/built; touch dist/.hidden dist/x.map ~/leak stray'}
        - {uses: actions/upload-artifact@v4, with: {name: dist-linux, path: "dist\\n!dist/*.map"}}
        - {name: Publish, run: exit 1}
    test:
      needs: build
      runs-on: ubuntu-latest
      steps:
        - {uses: actions/download-artifact@v4, with: WANTED}
        - {name: Test, run: 'test ! -e ~/leak -a ! -e stray; find got -type f; cat $(find got -type f)'}
    """


def building(wanted="{name: dist-linux, path: got}", runner="ubuntu-latest"):
    return jobs(BUILD_THEN_TEST.replace("WANTED", wanted).replace("RUNNER", runner))


@pytest.mark.parametrize(
    ("wanted", "folder"),
    [
        ("{name: dist-linux, path: got}", "got"),
        ("{path: got}", "got/dist-linux"),
        ("{pattern: 'dist-{linux,mac}', merge-multiple: true, path: got}", "got"),
    ],
)
def test_an_artifact_is_built_from_each_commit_on_a_machine_of_its_own(history, wanted, folder):
    old = history.commit({"source": "old"})
    history.commit({CI: building(wanted), "source": "new"})
    with replayer(history) as replaying:
        assert replaying.run().output == f"{folder}/lib/built\nnew"
        assert replaying.run(old).output == f"{folder}/lib/built\nold"


def test_a_commit_whose_artifact_does_not_build_is_untestable(history):
    with pytest.raises(Untestable, match="in job `build`, step `Build` exited with 1"):
        replay(history, building())


@pytest.mark.parametrize(
    ("workflow", "cause"),
    [
        (building("{name: other}"), "no job that this one needs uploads"),
        (building("{name: dist-linux, run-id: 77}"), "another run"),
        (building(runner="windows-latest"), "runs on Windows"),
    ],
    ids=["unknown", "other run", "other system"],
)
def test_an_artifact_that_cannot_be_rebuilt_is_refused_unless_setup_stands_in(history, workflow, cause):
    with pytest.raises(Unsupported, match=f"download-artifact.*{cause}.*--setup"):
        replay(history, workflow, job="test")
    options = Options(setup="mkdir got; echo made > got/it")
    assert replay(history, workflow, options=options, job="test").output == "got/it\nmade\n"
