# Bisects inside the failing workflow. Add the `bisect` job to yours, with the jobs to watch in `needs`.
name: CI
on:
  push:
    branches: [main]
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
