import pytest

from tests.support.workflows import job, run_script


@pytest.mark.parametrize(
    ("script", "settings"),
    [
        ("echo work=FOLDER >> $GITHUB_ENV", ""),
        ("'true'", "env: {work: FOLDER}"),
        ("echo GITHUB_OUTPUT=FOLDER/kept >> $GITHUB_ENV", ""),
    ],
    ids=["step", "job", "output file"],
)
def test_no_variable_of_the_job_changes_what_the_script_deletes(history, tmp_path, script, settings):
    (tmp_path / "theirs").mkdir()
    (tmp_path / "theirs/kept").write_text("")
    workflow = job(f"- run: {script}\n- {{name: Test, run: exit 3}}", settings)
    assert run_script(history, workflow.replace("FOLDER", str(tmp_path / "theirs"))) == 3
    assert (tmp_path / "theirs/kept").exists()


def test_a_job_that_installs_has_a_python_of_its_own_which_uv_finds_too(history, tmp_path, with_python):
    steps = f"""
        - run: |
            python3 -c 'import site, sys; assert site.PREFIXES == [sys.prefix]'
            uv pip install --system --offline --dry-run pip 2> {tmp_path}/said
        - {{name: Test, run: 'grep -q "home/python" {tmp_path}/said'}}
        """
    assert run_script(history, job(steps)) == 0
