import pytest

from firstbad.request import Options
from tests.support.workflows import jobs, replay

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
              - name: Test
                run: echo ${{ inputs.size }} ${{ inputs.version }} ${{ inputs.fast }}
                  ${{ secrets.inner == 'sesame' }} $CALLERS
        """
    files = {".github/workflows/called.yml": called, ".github/workflows/version.yml": version}
    ended = replay(history, caller, files, Options(env={"OUTER": "sesame"}), job="Suite (2) / unit")
    assert ended.output == "2 9 false true\n"
