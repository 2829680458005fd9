from tests.support.workflows import job, replay


def test_change_filters_let_everything_run(history):
    steps = """
        - {id: f, uses: tj-actions/changed-files@v45}
        - name: Test
          run: exit 4
          if: steps.f.outputs.any_changed == 'true' && steps.f.outputs.only_changed == 'false'
        """
    assert replay(history, job(steps)).code == 4
