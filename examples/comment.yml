# Bisects when someone with write access comments `/bisect` on an issue or a pull request.
name: Bisect on request
on: # zizmor: ignore[dangerous-triggers] Code from forks never runs with write access.
  issue_comment:
    types: [created]
permissions: {}
jobs:
  bisect:
    if: contains(github.event.comment.body, '/bisect')
    concurrency: firstbad-${{ github.event.comment.id }}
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
      - if: always() && steps.firstbad.outputs.out != ''
        uses: actions/upload-artifact@v7
        with:
          name: firstbad
          path: ${{ steps.firstbad.outputs.out }}
