from tests.support.searching import OK, breaking_line, search


def test_tested_code_gets_no_token_and_secrets_are_redacted(history, tmp_path, monkeypatch):
    for name in ("GITHUB_TOKEN", "GH_TOKEN", "INPUT_TOKEN", "ACTIONS_RUNTIME_TOKEN"):
        monkeypatch.setenv(name, "the-token")
    shas = breaking_line(history, 1, 1)
    out = tmp_path / "out"
    command = f'env >> {tmp_path}/seen; echo "error: $PASSWORD"; {OK}'
    result = search(history, command, good=shas[0], env={"PASSWORD": "hunter-two"}, out=str(out))
    seen = (tmp_path / "seen").read_text()
    assert ("the-token" in seen, "PASSWORD=hunter-two" in seen, f"FIRSTBAD_SHA={shas[0]}" in seen) == (
        False,
        True,
        True,
    )
    assert "error: ***" in result.failure
    assert [path for path in out.rglob("*") if path.is_file() and b"hunter-two" in path.read_bytes()] == []
