# Once a night, bisects the newest failed run of ci.yml if the default branch is still red.
name: Bisect nightly
on:
  schedule:
    - cron: "23 4 * * *"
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
          workflow: ci.yml
      - if: always() && steps.firstbad.outputs.out != ''
        uses: actions/upload-artifact@v7
        with:
          name: firstbad
          path: ${{ steps.firstbad.outputs.out }}
