on: push
defaults: {run: {working-directory: sub}}
jobs:
  test:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v4
      - &where {run: 'echo "in ${PWD#"$GITHUB_WORKSPACE"}" >> "$TRACE"'}
      - {run: 'cat file.txt >> "$TRACE"', working-directory: sub/deep}
      - *where
      - {run: 'false | true; echo no pipefail by default >> "$TRACE"'}
      - {run: 'false; echo no -e in a template >> "$TRACE"', shell: "bash {0}"}
      - {run: 'false; echo sh went on >> "$TRACE"', shell: sh, continue-on-error: true}
      - {name: Test, run: 'false | true; echo bash went on >> "$TRACE"', shell: bash}
      - {name: Test more, run: 'echo after the failure >> "$TRACE"'}
