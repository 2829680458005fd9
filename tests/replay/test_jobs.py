import pytest

from firstbad.errors import Unsupported, Untestable
from firstbad.request import Options
from tests.support.history import History
from tests.support.workflows import CI, composite, job, jobs, replay, replayer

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


def test_a_source_package_can_take_the_place_of_the_checkout(history):
    workflow = jobs("""
        build:
          runs-on: ubuntu-latest
          steps:
            - run: mkdir p-1 dist; echo generated > p-1/file; tar -czf dist/p-1.tar.gz p-1
            - {uses: actions/upload-artifact@v4, with: {name: python-package-distributions, path: dist/*}}
        test:
          needs: build
          runs-on: ubuntu-latest
          steps: [uses: re-actors/checkout-python-sdist@release/v2, {name: Test, run: cat file}]
        """)
    assert replay(history, workflow).output == "generated\n"


COMPUTED = jobs("""
    list:
      runs-on: ubuntu-latest
      outputs: {parts: "${{ steps.find.outputs.parts }}", word: "${{ steps.find.outputs.word }}"}
      steps:
        - {id: find, run: 'echo ''parts=["a","b"]'' >> $GITHUB_OUTPUT; echo word=$(cat word) >> $GITHUB_OUTPUT'}
        - run: exit 1
    test:
      needs: list
      runs-on: ubuntu-latest
      strategy: {matrix: {part: "${{ fromJSON(needs.list.outputs.parts) }}"}}
      steps: [{name: Test, run: "echo ${{ matrix.part }} ${{ needs.list.outputs.word }}"}]
    """)


@pytest.mark.parametrize(
    ("check", "part"),
    [({}, "a"), ({"job": "test (b)"}, "b"), ({"job": "test", "matrix": {"part": "b"}}, "b")],
)
def test_a_matrix_and_outputs_that_another_job_computes(history, check, part):
    assert replay(history, COMPUTED, {"word": "hello"}, **check).output == f"{part} hello\n"


def test_reusable_workflows_get_inputs_secrets_and_outputs_but_no_variables(history):
    caller = jobs(
        """
        version: {uses: ./.github/workflows/version.yml}
        call:
          name: Suite
          needs: version
          strategy: {matrix: {size: [1, 2]}}
          uses: ./.github/workflows/called.yml
          with: {size: "${{ matrix.size }}", version: "${{ needs.version.outputs.number }}"}
          secrets: {inner: "${{ secrets.OUTER }}"}
        """,
        "env: {CALLERS: leaked}",
    )
    version = """
        on: {workflow_call: {outputs: {number: {value: "${{ jobs.read.outputs.n }}"}}}}
        jobs:
          read:
            runs-on: ubuntu-latest
            outputs: {n: "${{ steps.s.outputs.n }}"}
            steps: [{id: s, run: echo n=9 >> $GITHUB_OUTPUT}]
        """
    called = """
        on: {workflow_call: {inputs: {size: {type: number}, version: {type: string}, fast: {type: boolean}}}}
        jobs:
          unit:
            runs-on: ubuntu-latest
            steps:
              - run: echo ${{ inputs.size }} ${{ inputs.version }} ${{ inputs.fast }}
                  ${{ secrets.inner == 'sesame' }} $CALLERS
        """
    files = {".github/workflows/called.yml": called, ".github/workflows/version.yml": version}
    ended = replay(history, caller, files, Options(env={"OUTER": "sesame"}), job="Suite (2) / unit")
    assert ended.output == "2 9 false true\n"


@pytest.mark.parametrize("path", ["app", "repo", "repo/src/deep", "${{ github.workspace }}/app"])
def test_the_checkout_is_at_its_path_and_its_ref_is_the_commit_under_test(history, path):
    old = history.commit({"word": "old"})
    folder = path.rpartition("}/")[2]
    steps = f"""
        - {{uses: actions/checkout@v4, with: {{path: "{path}", ref: main}}}}
        - uses: ./{folder}/a
        - {{name: Test, run: "cat $GITHUB_WORKSPACE/made word", working-directory: {folder}}}
        """
    action = composite("- {run: printf + >> made, shell: sh}")
    history.commit({CI: job(steps), "word": "new", "a/action.yml": action})
    with replayer(history) as replaying:
        assert [replaying.run(sha).output for sha in (None, old)] == ["+new", "+old"]


def test_other_checkouts_are_made_beside_it(history, tmp_path):
    History(tmp_path / "server/acme/fixtures").commit({"word": "theirs "})
    history.commit({"word": "baseline "})
    history.git("branch", "baseline")
    steps = """
        - {uses: actions/checkout@v4, with: {repository: acme/fixtures, path: fixtures}}
        - {uses: actions/checkout@v4, with: {ref: baseline, path: base}}
        - {uses: actions/checkout@v4, with: {path: ours}}
        - {name: Test, run: cat ../fixtures/word ../base/word word, working-directory: ours}
        """
    ended = replay(
        history, job(steps), {"word": "ours"}, github={"server_url": (tmp_path / "server").as_uri()}
    )
    assert ended.output == "theirs baseline ours"
