# Tells a queued pull request which commit broke its merge group. Leave `bisect` out of the required checks.
name: CI
on:
  merge_group:
permissions: {}
jobs:
  test:
    runs-on: ubuntu-latest
    permissions:
      contents: read
    steps:
      - uses: actions/checkout@v7
        with:
          persist-credentials: false
      - name: Test
        run: make test

  bisect:
    needs: [test]
    if: failure()
    runs-on: ubuntu-latest
    timeout-minutes: 60
    permissions:
      actions: read
      contents: read
      issues: write
      pull-requests: write
    steps:
      - uses: firstbad/firstbad@v1
