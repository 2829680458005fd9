on: push
env: {LIST: '[{"n": 1}, {"n": 2.5}]'}
jobs:
  test:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v4
      - name: Test
        run: |
          cat >> "$TRACE" <<'END'
          a ${{ 'x' == 'X' }} ${{ 1 == '1' }} ${{ null == 0 }} ${{ 'b' > 'A' }} ${{ !0 }}
          b ${{ '' || 'fallback' }} ${{ 'a' && 'b' }} [${{ env.MISSING }}] ${{ 0xff }}
          c ${{ format('{0} {{1}} it''s', 3) }} ${{ join(fromJSON(env.LIST).*.n, '+') }}
          d ${{ contains(fromJSON('["a"]'), 'A') }} ${{ startsWith(github.ref, 'REFS/') }} ${{ endsWith('ab', 'a') }}
          e ${{ toJSON(fromJSON(env.LIST)[0]) }}
          f ${{ hashFiles('nothing/*') == '' }}
          END
