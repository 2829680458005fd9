on: push
jobs:
  test:
    runs-on: ubuntu-latest
    steps:
      - run: echo first step >> "$TRACE"
      - {id: plain, uses: acme/kit/js@v1}
      - {id: named, uses: acme/kit/js@v1, with: {who-else: Ann}, env: {OWN: own}}
      - {id: nested, uses: acme/kit/composite@v1}
      - name: Test
        run: |
          echo "${{ steps.plain.outputs.words }} / ${{ steps.named.outputs.words }} / $GREETED" >> "$TRACE"
          echo "${{ steps.named.outputs.old }} / ${{ steps.nested.outputs.words }} / $INPUT_SYSTEM" >> "$TRACE"
          exit 1
