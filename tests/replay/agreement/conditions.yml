on: push
jobs:
  test:
    runs-on: ubuntu-latest
    steps:
      - {id: soft, run: exit 1, continue-on-error: true}
      - {id: never, run: echo never >> "$TRACE", if: runner.os == 'Windows'}
      - {id: out, run: echo "flag=false" >> "$GITHUB_OUTPUT"}
      - {run: echo the text false is true >> "$TRACE", if: steps.out.outputs.flag}
      - {run: echo the value false is not >> "$TRACE", if: "${{ fromJSON(steps.out.outputs.flag) }}"}
      - {run: echo after a failure >> "$TRACE", if: failure()}
      - {run: echo always >> "$TRACE", if: always()}
      - {run: echo own variable >> "$TRACE", if: env.MINE == 'SET', env: {MINE: set}}
      - name: Test
        run: echo "${{ steps.soft.outcome }} ${{ steps.soft.conclusion }} ${{ steps.never.outcome }}" >> "$TRACE"
