name: CI
on:
  push:
    branches: [main]
  pull_request:
permissions:
  contents: read
jobs:
  checks:
    runs-on: ubuntu-24.04
    timeout-minutes: 30
    steps:
      - uses: actions/checkout@v7
        with:
          persist-credentials: false
      - uses: actions/setup-python@v6
        with:
          python-version: "3.11"
      - name: Install micromamba
        run: conda create --quiet --yes --prefix "$RUNNER_TEMP/mamba" --override-channels --channel conda-forge micromamba
      - name: Test, lint and run end to end
        run: sudo env "HOME=$HOME" "PATH=$PATH:$RUNNER_TEMP/mamba/bin" .ci/run

  host-action:
    strategy:
      fail-fast: false
      matrix:
        os: [ubuntu-latest, macos-latest, windows-latest]
    runs-on: ${{ matrix.os }}
    timeout-minutes: 15
    steps:
      - uses: actions/checkout@v7
        with:
          persist-credentials: false
      - name: Start the action, which has nothing to do
        uses: ./host
      - uses: actions/setup-python@v6
        with:
          python-version: "3.14"
      - name: Install and run the demo
        shell: bash
        run: |
          pip install --constraint constraints.txt .
          firstbad demo

  container-action:
    runs-on: ubuntu-latest
    timeout-minutes: 15
    steps:
      - uses: actions/checkout@v7
        with:
          persist-credentials: false
      - name: Start the action, which has nothing to do
        uses: ./
