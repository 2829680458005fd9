from firstbad.action.console import Console


def test_no_text_becomes_a_workflow_command_or_a_second_output(tmp_path, capfd):
    console = Console({"GITHUB_OUTPUT": str(tmp_path / "outputs")})
    console.secrets = ["hunter2"]
    text = "\x1b[0m ::add-mask::a\r\n::stop-commands::b\u2028#\x00#[error]c %0A::error::hunter2"

    console.say(text)
    console.warn(text)
    console.output({"result": "a\nculprit=forged"})
    console.write_outputs()

    said, warned = capfd.readouterr().out.splitlines()
    assert not said.lstrip().startswith("::")
    assert "%0A" not in warned
    assert "##[" not in said + warned
    assert "hunter2" not in said + warned
    assert (tmp_path / "outputs").read_text() == "result=a culprit=forged\n"
