on: push
env: {A: workflow, B: workflow, C: workflow, SWITCH: "on", NUMBER: 3}
jobs:
  test:
    runs-on: ubuntu-latest
    env: {B: job, C: job}
    steps:
      - run: |
          echo "C=file" >> "$GITHUB_ENV"
          printf 'LINES<<END\none\ntwo\nEND\n' >> "$GITHUB_ENV"
          echo "same step: $C" >> "$TRACE"
      - run: |
          for name in first second; do
            mkdir -p "$RUNNER_TEMP/$name"
            printf '#!/bin/sh\necho %s\n' "$name" > "$RUNNER_TEMP/$name/which-one"
            chmod +x "$RUNNER_TEMP/$name/which-one"
            echo "$RUNNER_TEMP/$name" >> "$GITHUB_PATH"
          done
      - env: {C: step, FROM: "${{ env.B }}"}
        run: echo "own $C $FROM ${{ env.C }}" >> "$TRACE"
      - name: Test
        env: {KEY: "${{ secrets.KEY }}"}
        run: |
          echo "later: $A $B $C $SWITCH $NUMBER $KEY $(which-one)" $LINES >> "$TRACE"
          echo "runner: $CI $GITHUB_ACTIONS $RUNNER_OS $GITHUB_JOB $GITHUB_EVENT_NAME $GITHUB_REF $GITHUB_SHA" >> "$TRACE"
