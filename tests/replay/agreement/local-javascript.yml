on: push
jobs:
  test:
    runs-on: ubuntu-latest
    env: {ACTIONS_ALLOW_UNSECURE_COMMANDS: true}
    steps:
      - uses: actions/checkout@v4
      - run: echo "::set-env name=OWN::printed"
      - {id: first, name: Test, uses: ./js, continue-on-error: true}
      - {name: Test again, if: steps.first.outcome == 'failure', run: echo retried >> "$TRACE"}
