# One round of fan-out.yml, which describes the inputs. Each runner passes its journal on as an artifact.
name: One round of a search
on:
  workflow_call:
    inputs:
      number: { type: number, required: true }
      plan: { type: string, required: true }
      runners: { type: number, required: true }
      runs-on: { type: string, required: true }
      command: { type: string }
      setup: { type: string }
      env: { type: string }
      overlay: { type: string }
      reset: { type: string }
      timeout: { type: string }
permissions: {}
jobs:
  choose: # The first round also proves that the two ends differ.
    runs-on: ${{ inputs.runs-on }}
    continue-on-error: true
    permissions:
      contents: read
    outputs:
      commits: ${{ steps.firstbad.outputs.commits }}
    steps:
      - uses: actions/download-artifact@v8
        with:
          pattern: firstbad-journal-*
          path: ${{ runner.temp }}/journals
      - id: firstbad
        uses: firstbad/firstbad/host@v1
        with:
          phase: round
          plan: ${{ inputs.plan }}
          journals: ${{ runner.temp }}/journals
          runners: ${{ inputs.runners }}
          out: ${{ runner.temp }}/firstbad
          command: ${{ inputs.command }}
          setup: ${{ inputs.setup }}
          env: ${{ inputs.env }}
          overlay: ${{ inputs.overlay }}
          reset: ${{ inputs.reset }}
          timeout: ${{ inputs.timeout }}
      - uses: actions/upload-artifact@v7
        with:
          name: firstbad-journal-${{ inputs.number }}
          path: ${{ runner.temp }}/firstbad
          overwrite: true
          retention-days: 7

  probe:
    needs: choose
    if: needs.choose.outputs.commits != '' && needs.choose.outputs.commits != '[]'
    runs-on: ${{ inputs.runs-on }}
    continue-on-error: true # What a lost runner should have tested stays a suspect, for a later job.
    strategy:
      fail-fast: false
      matrix:
        commit: ${{ fromJSON(needs.choose.outputs.commits || '[]') }}
    permissions:
      contents: read
    steps:
      - uses: actions/download-artifact@v8
        with:
          pattern: firstbad-journal-*
          path: ${{ runner.temp }}/journals
      - uses: firstbad/firstbad/host@v1
        with:
          phase: probe
          plan: ${{ inputs.plan }}
          journals: ${{ runner.temp }}/journals
          commit: ${{ matrix.commit }}
          out: ${{ runner.temp }}/firstbad
          command: ${{ inputs.command }}
          setup: ${{ inputs.setup }}
          env: ${{ inputs.env }}
          overlay: ${{ inputs.overlay }}
          reset: ${{ inputs.reset }}
          timeout: ${{ inputs.timeout }}
      - uses: actions/upload-artifact@v7
        with:
          name: firstbad-journal-${{ inputs.number }}-${{ matrix.commit }}
          path: ${{ runner.temp }}/firstbad
          overwrite: true
          retention-days: 7
