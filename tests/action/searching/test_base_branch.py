from tests.support.github_action import BREAK, label, pull_request


def test_a_head_that_fails_only_when_merged_names_the_base_commit(project):
    base, _ = pull_request(project, [{"a": ""}], [None, {"b": ""}, None], check="test ! -e a -o ! -e b\n")

    done = label(project)

    assert [done.outputs[name] for name in ("status", "culprit", "parent")] == ["found", base[2], base[1]]
    assert "clashes with" in project.comments[0]["body"]


def test_a_base_that_broke_since_is_not_the_pull_requests_fault(project):
    base, _ = pull_request(project, [{"a": ""}], [None, BREAK])

    assert label(project).outputs["culprit"] == base[2]
    assert "not this pull request's fault" in project.comments[0]["body"]


def test_a_base_that_was_broken_before_is_not_its_fault_either(project):
    pull_request(project, [None], check="false\n")

    assert label(project).outputs["status"] == "good_fails"
    assert "not this pull request's fault" in project.comments[0]["body"]
