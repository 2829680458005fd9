import os

import pytest

pytestmark = pytest.mark.skipif(os.name == "nt", reason="the steps are POSIX shell")
PROGRAMS = {
    "php": 'case $1 in -m) echo Core; echo pdo_sqlite ;; *) echo "php|4.4.9|$0" ;; esac',
    "composer": 'case $* in *absent*) exit 1 ;; esac; mkdir -p vendor/bin; echo "$*" > vendor/bin/asked',
}


def test_settings_and_tools_are_given_and_what_is_missing_is_named(new_job, tmp_path, monkeypatch):
    (tmp_path / "bin").mkdir()
    for name, script in PROGRAMS.items():
        (tmp_path / "bin" / name).write_text(f"#!/bin/sh\n{script}\n")
        (tmp_path / "bin" / name).chmod(0o755)
    monkeypatch.setenv("PATH", f"{tmp_path / 'bin'}{os.pathsep}{os.environ['PATH']}")
    job = new_job(files={"composer.json": '{"config": {"platform": {"php": "4.4"}}}'})
    inputs = {"extensions": "PDO_sqlite, :intl, redis-6.0", "tools": "composer:v2, psalm:5, absent"}
    outputs = job.uses("shivammathur/setup-php@v2", inputs, ini_values='a=1, b="x,y"')
    assert outputs == {"php-version": "4.4.9"}
    assert job.sh('tail -n 2 "${PHP_INI_SCAN_DIR#:}"/*.ini') == 'a=1\nb="x,y"'
    assert job.sh('IFS=:; for at in $PATH; do cat "$at/asked" 2>/dev/null || :; done').endswith(
        "vimeo/psalm:5.*"
    )
    assert "asks for ext-redis, absent, which" in job.toolchains.refusal().cause
