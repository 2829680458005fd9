# Adds a "Run workflow" button. With every field empty, it bisects the default branch's newest failed run.
name: Bisect by hand
on:
  workflow_dispatch:
    inputs:
      good:
        description: A commit, tag or branch that passes
      bad:
        description: One that fails
      command:
        description: A shell line to test with, in place of the failed step
permissions: {}
jobs:
  bisect:
    runs-on: ubuntu-latest
    timeout-minutes: 60
    permissions:
      actions: read
      contents: read
      issues: write
      pull-requests: write
    steps:
      - id: firstbad
        uses: firstbad/firstbad@v1
        with:
          good: ${{ inputs.good }}
          bad: ${{ inputs.bad }}
          command: ${{ inputs.command }}
      - if: always() && steps.firstbad.outputs.out != ''
        uses: actions/upload-artifact@v7
        with:
          name: firstbad
          path: ${{ steps.firstbad.outputs.out }}
