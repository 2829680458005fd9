on: push
jobs:
  test:
    runs-on: ubuntu-latest
    strategy:
      max-parallel: 1
      matrix:
        tool: [a, b]
        db: [{name: pg, port: 5432}, {name: my, port: 3306}]
        exclude:
          - {tool: b, db: {name: my, port: 3306}}
        include:
          - {tool: a, extra: added}
          - {tool: c, extra: alone}
    steps:
      - name: Test
        run: echo "${{ matrix.tool }} ${{ matrix.db.name }} ${{ matrix.db.port }} ${{ matrix.extra }}" >> "$TRACE"
