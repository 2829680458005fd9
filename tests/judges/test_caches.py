from firstbad.judges.caches import without_caches


def test_the_projects_own_flags_are_kept():
    env = without_caches({"GOFLAGS": "-race", "TURBO_FORCE": "false"})
    assert (env["GOFLAGS"], env["TURBO_FORCE"]) == ("-race -count=1", "true")


def test_flags_saved_with_go_env_are_not_hidden(tmp_path):
    (tmp_path / "env").write_text("GOPROXY=off\nGOFLAGS=-tags=integration\n")
    assert without_caches({"GOENV": str(tmp_path / "env")})["GOFLAGS"] == "-tags=integration -count=1"
