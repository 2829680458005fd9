"""Actions and reusable workflows of other repositories, from a server that is a folder."""

import os
import secrets

import pytest

from firstbad.errors import Unsupported
from firstbad.git.repo import Repo
from firstbad.replay.fetching import Fetcher
from firstbad.replay.toolchains import catalog
from firstbad.replay.toolchains.setup_step import Provided
from firstbad.request import Hints, JobVersions, Options
from firstbad.sandbox.run_request import Reuse
from firstbad.workflow.jobs.api_jobs import ApiJob, ApiStep, choose_failed
from firstbad.workflow.syntax.model import load_workflow
from tests.support.workflows import CI, composite, job, jobs, predicate_codes, replay, replayer, search_job

TEST = "- {name: Test, run: echo $WORD}"


def sets_word(word):
    return {"action.yml": composite(f"- {{run: echo WORD={word} >> $GITHUB_ENV, shell: sh}}")}


def test_the_commit_is_the_red_logs_and_one_that_is_gone_is_named(history, publish):
    then = publish("acme/word@v1", sets_word("then"))
    publish("acme/word@v1", sets_word("now"))
    history.commit({CI: job(f"- uses: acme/word@v1\n{TEST}")})
    for commit, word, noted in ((then, "then\n", False), ("f" * 40, "now\n", True)):
        with replayer(history, hints=Hints(red=JobVersions(actions={"Acme/Word@v1": commit}))) as replaying:
            assert replaying.run().output == word
            assert (f"Fetched acme/word@v1 at {then[:7]}." in replaying.executor.plan()) is not noted
            assert any("fffffff" in note for note in replaying.executor.notes(True)) is noted


def test_tested_code_cannot_change_an_action_for_a_later_run(history, publish, tmp_path):
    setup = composite("- {run: 'echo \"$GITHUB_ACTION_PATH/bin\" >> $GITHUB_PATH', shell: sh}")
    publish("acme/tool@v1", {"action.yml": setup, "bin/tool": "#!/bin/sh\necho sound\n"})
    spoil = f"""
        - uses: acme/tool@v1
        - name: Test
          run: |
            tool; folder=$(dirname "$(command -v tool)"); test ! -e "$folder/planted"
            echo 'echo spoilt' >> "$folder/tool"; touch "$folder/planted"; rm -rf '{tmp_path}/server'
        """
    history.commit({CI: job(spoil)})
    with replayer(history) as replaying:
        ends = [
            replaying.run(None, "Test", reuse) for reuse in (Reuse.NOTHING, Reuse.SAME_COMMIT, Reuse.NOTHING)
        ]
    assert [(ended.code, ended.output) for ended in ends] == [(0, "sound\n")] * 3


def test_every_version_in_the_range_is_fetched_before_tested_code_runs(history, publish, tmp_path):
    for version, word in (("v1", "right"), ("v2", "wrong")):
        publish(f"acme/word@{version}", sets_word(word))
    test = f"- {{name: Test, run: 'rm -rf {tmp_path}/server; test $WORD = right'}}"
    edited = {1: {CI: job(f"- uses: acme/word@v2\n{test}")}}
    assert search_job(history, job(f"- uses: acme/word@v1\n{test}"), edited, length=2)[1] == 1


def test_composites_nest_across_repositories_and_clear_their_place_in_tmp(history, publish):
    fixed = f"/tmp/action-{secrets.token_hex(6)}"
    inner = composite(
        f"- {{id: it, run: 'mkdir {fixed}; echo out=${{{{ inputs.word }}}}$(cat state) >> $GITHUB_OUTPUT', shell: sh}}",
        "inputs: {word: {default: is-}}\noutputs: {out: {value: '${{ steps.it.outputs.out }}'}}",
    )
    outer = composite(
        "- {id: it, uses: $/deep/inner}", "outputs: {out: {value: '${{ steps.it.outputs.out }}'}}"
    )
    hidden = {".gitattributes": ".github export-ignore"}
    publish("acme/kit@v1", {".github/outer/action.yaml": outer, "deep/inner/action.yml": inner, **hidden})
    steps = """
        - {id: kit, uses: acme/kit/.github/outer@v1}
        - {name: Test, run: "test ${{ steps.kit.outputs.out }} = is-ok"}
        """
    result, culprit = search_job(history, job(steps), {0: {"state": "ok"}, 1: {"state": "bad"}}, length=2)
    assert culprit == 1
    assert predicate_codes(history, result) == [0, 1]
    assert not os.path.exists(fixed)


@pytest.mark.parametrize(
    ("uses", "words"),
    [
        ("acme/absent@v1", "could not be fetched"),
        ("acme/broken@v9", "could not be fetched"),
        ("acme/broken@--upload-pack=x", "not of the form"),
        ("acme/broken/../x@v1", "not of the form"),
        ("acme/broken/absent@v1", "has no action.yml"),
        ("acme/broken/yaml@v1", "not valid YAML"),
        ("acme/broken/empty@v1", "no `runs.using`"),
        ("acme/broken/kind@v1", "`perl` is not a kind"),
        ("acme/broken/unbuilt@v1", "no file `dist/index.js`"),
        ("./local", "not valid YAML"),
    ],
)
def test_an_action_that_cannot_be_had_is_refused_with_its_name_and_the_way_round(
    history, publish, uses, words
):
    broken = {"yaml": "runs: [", "empty": "", "kind": "runs: {using: perl}"}
    broken["unbuilt"] = "runs: {using: node20, main: dist/index.js}"
    publish("acme/broken@v1", {f"{name}/action.yml": text for name, text in broken.items()})
    history.commit({CI: job(f"- {{name: Prepare, uses: '{uses}'}}\n{TEST}"), "local/action.yml": "runs: ["})
    with replayer(history) as replaying:
        refusal = str(replaying.executor.refusal())
    assert [word for word in (uses, words, "--skip-step", "--setup") if word not in refusal] == []


@pytest.mark.parametrize("step", [None, "Test"])
def test_an_action_that_fails_while_it_prepares_is_named(history, publish, step):
    publish("acme/prepare@v1", {"action.yml": composite("- {run: exit 3, shell: sh}")})
    result, _ = search_job(history, job(f"- uses: acme/prepare@v1\n{TEST}"), {}, length=1, step=step)
    assert result.status == "unsupported"
    assert "acme/prepare@v1" in result.summary
    assert "--skip-step" in " ".join(result.next_steps)


def test_both_ways_round_work_and_publishers_and_reporters_are_never_fetched(history, publish):
    left_out = "- uses: pypa/gh-action-pypi-publish@v1\n- uses: codecov/codecov-action@v5"
    workflow = job(f"- {{name: Prepare, uses: acme/absent@v1}}\n{left_out}\n{TEST}")
    for options in (Options(skip_step=("Prepare",)), Options(setup="true")):
        assert replay(history, workflow, options=options).code == 0


def test_an_action_that_wraps_a_command_is_the_real_one_where_that_can_be_had(history, publish):
    workflow = job("- {uses: nick-fields/retry@v3, with: {command: echo command}}")
    assert replay(history, workflow, step="Run nick-fields/retry@v3").output == "command\n"
    publish("nick-fields/retry@v3", {"action.yml": composite("- {run: 'echo real', shell: sh}")})
    assert replay(history, workflow, step="Run nick-fields/retry@v3").output == "real\n"
    with pytest.raises(Unsupported, match="npm publish"):
        replay(history, workflow.replace("echo command", "npm publish"), step="Run nick-fields/retry@v3")


def test_the_real_action_gives_what_its_stand_in_lacks_and_the_stand_in_serves_when_it_fails(
    history, publish, monkeypatch
):
    provided = Provided(outputs={"known": '["stand-in"]', "cells": '["fallback"]'})
    stand_in = catalog.StandIn("a tool", lambda step: provided, inputs="", outputs="known")
    monkeypatch.setattr(catalog, "stand_in_for", lambda uses: stand_in if "acme/setup" in uses else None)
    monkeypatch.setattr("firstbad.replay.toolchains.provider.stand_in_for", catalog.stand_in_for)
    outputs = """outputs: {known: {value: '["real"]'}, cells: {value: '["real"]'}}"""
    publish("acme/setup@v1", {"action.yml": composite("- {run: 'true', shell: sh}", outputs)})
    publish("acme/setup@v2", {"action.yml": composite("- {run: sudo true, shell: sh}", outputs)})
    workflow = jobs("""
        build:
          runs-on: ubuntu-latest
          outputs: {cells: "${{ steps.it.outputs.OUTPUT }}"}
          steps: [{id: it, uses: acme/setup@VERSION}]
        test:
          needs: build
          runs-on: ubuntu-latest
          strategy: {matrix: {cell: "${{ fromJSON(needs.build.outputs.cells) }}"}}
          steps: [{name: Test, run: "echo ${{ matrix.cell }}"}]
        """)
    said = [
        replay(history, workflow.replace("OUTPUT", output).replace("VERSION", version)).output.strip()
        for output, version in (("known", "v1"), ("cells", "v1"), ("cells", "v2"), ("cells", "absent"))
    ]
    assert said == ["stand-in", "real", "fallback", "fallback"]


SHARED = {
    ".github/workflows/outer.yml": """
        on: {workflow_call: {inputs: {file: {type: string, default: broken}}}}
        jobs:
          inner: {uses: ./.github/workflows/inner.yml, with: {file: "${{ inputs.file }}"}}
        """,
    ".github/workflows/inner.yml": """
        on: {workflow_call: {inputs: {file: {type: string}}}}
        jobs:
          unit:
            name: Unit tests
            runs-on: ubuntu-latest
            steps:
              - uses: actions/checkout@v4
              - uses: $/theirs
              - uses: ./ours
              - {name: Test, run: "test $WORD$MORE = theirsours; test ! -e ${{ inputs.file }}"}
        """,
    "theirs/action.yml": sets_word("theirs")["action.yml"],
}
CALLER = jobs("ci: {uses: acme/ci/.github/workflows/outer.yml@v1}")


def test_a_reusable_workflow_of_another_repository_works_like_a_local_one(history, publish):
    publish("acme/ci@v1", SHARED)
    ours = {"ours/action.yml": composite("- {run: echo MORE=ours >> $GITHUB_ENV, shell: sh}")}
    name = "ci / inner / Unit tests"
    result, culprit = search_job(history, CALLER, {0: ours, 1: {"broken": ""}}, length=2, job=name)
    assert culprit == 1
    assert predicate_codes(history, result) == [0, 1]

    workflow = load_workflow(CI, lambda path: CALLER.encode(), Fetcher(Repo(history.path)))
    failed = choose_failed(workflow, [ApiJob(name, "failure", (ApiStep("Test", "failure"),))], "unit")
    assert (failed.job.name, failed.step) == (name, "Test")


def test_a_repository_that_names_itself_needs_no_server(history, publish):
    history.git("remote", "add", "origin", "https://example.invalid/acme/ours")
    assert replay(history, job(f"- uses: acme/ours@main\n{TEST}"), sets_word("ours")).output == "ours\n"


def test_the_owners_private_action_comes_over_ssh_when_the_clone_did(history, publish, tmp_path, monkeypatch):
    publish("acme/word@v1", sets_word("private"))
    (tmp_path / "server").rename(tmp_path / "over-ssh")
    monkeypatch.setenv("GIT_SSH_COMMAND", f"""sh -c 'cd {tmp_path}/over-ssh && eval "git ${{2#git-}}"' ssh""")
    monkeypatch.setenv("GIT_SSH_VARIANT", "simple")
    history.git("remote", "add", "origin", "git@server.example:acme/ours.git")
    assert replay(history, job(f"- uses: acme/word@v1\n{TEST}")).output == "private\n"
