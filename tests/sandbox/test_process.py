import pytest

from tests.support.searching import OK, breaking_line, culprit_of, is_running, search


@pytest.mark.parametrize("detach", ["", "start_new_session=True", "start_new_session=True, env={}, cwd='/'"])
def test_an_orphan_holding_the_output_ends_with_the_run(history, tmp_path, detach):
    shas = breaking_line(history, 1, 1)
    orphan = f"subprocess.Popen(['/bin/sleep', '600'], {detach})"
    start = f"import subprocess; print({orphan}.pid, file=open('{tmp_path}/pids', 'a'))"
    assert culprit_of(search(history, f'python -S -c "{start}"; {OK}', good=shas[0], confirm=1)) == shas[1]
    assert [pid for pid in (tmp_path / "pids").read_text().split() if is_running(pid)] == []
