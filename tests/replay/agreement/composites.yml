on: push
jobs:
  test:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v4
      - {id: plain, uses: ./greet}
      - {id: nested, uses: ./outer, with: {who: Ann}, env: {OUTER: given}}
      - name: Test
        run: echo "${{ steps.plain.outputs.words }} / ${{ steps.nested.outputs.words }} / $GREETED" >> "$TRACE"
