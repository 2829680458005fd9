import json
import os

import pytest

from firstbad.errors import Untestable
from firstbad.request import Hints

pytestmark = pytest.mark.skipif(os.name == "nt", reason="the steps are POSIX shell")


@pytest.fixture(autouse=True)
def rubies(tool_cache):
    tool_cache("Ruby", "ruby", "'ruby|{version}|{home}/bin/ruby'", "1.7.1", "1.9.3")
    tool_cache("Ruby", "bundle", '"$*" >> "$GEM_HOME/asked"', "1.7.1", "1.9.3")


def test_each_commit_has_its_own_gems_and_the_bundle_of_its_folder(new_job):
    job = new_job(files={"web/.ruby-version": "ruby-1.9\r\n", "web/Gemfile": "", "web/Gemfile.lock": ""})
    job.uses("ruby/setup-ruby@v1", bundler_cache="true", working_directory="web")
    assert "1.9.3" in job.sh("ruby")
    assert job.sh('cat "$GEM_HOME/asked"').splitlines() == [
        f"config --local path {job.run.tree}/web/vendor/bundle",
        "config --local deployment true",
        "install --jobs 4",
    ]
    other = new_job()
    other.uses("ruby/setup-ruby@v1", ruby_version="1.9", bundler_cache="true")
    assert other.sh('ls "$GEM_HOME"') == "gemrc"
    assert json.loads(other.sh('cat "$GEMRC"'))["gemhome"] == other.env["GEM_HOME"] != job.env["GEM_HOME"]


def test_the_next_series_stands_in_only_where_cis_log_can_check_the_failure(new_job):
    with pytest.raises(Untestable, match=r"Ruby 1\.6 is neither"):
        new_job().uses("ruby/setup-ruby@v1", ruby_version="1.6")
    job = new_job(hints=Hints("1 failure"))
    job.uses("ruby/setup-ruby@v1", ruby_version="1.6")
    assert job.toolchains.notes() == ["Ruby 1.7.1 stood in for 1.6."]
    assert "Ruby 1.6" in job.toolchains.refusal().cause
    with pytest.raises(Untestable, match="jruby"):
        job.uses("ruby/setup-ruby@v1", ruby_version="jruby")
