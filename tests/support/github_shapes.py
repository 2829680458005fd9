"""The stand-in's records in the shapes that GitHub's REST API gives them."""

import time

REPOSITORY_ID, FORK_ID = 100, 200
_USER_LINKS = "avatar events followers following gists html organizations received_events repos starred"
_REPOSITORY_LINKS = """archive assignees blobs branches clone collaborators comments commits compare contents
    contributors deployments downloads events forks git git_commits git_refs git_tags hooks html issue_comment
    issue_events issues keys labels languages merges milestones notifications pulls releases ssh stargazers
    statuses subscribers subscription svn tags teams trees"""
_COUNTS = """forks forks_count network_count open_issues open_issues_count size stargazers_count
    subscribers_count watchers watchers_count"""
_SWITCHES = "archived disabled has_discussions has_downloads has_pages has_projects has_wiki private"
_PULL_LINKS = "comments commits statuses html issue review_comments review_comment self"


def stamp(seconds):
    return time.strftime("%Y-%m-%dT%H:%M:%SZ", time.gmtime(seconds))


def _each(names, value):
    return dict.fromkeys(names.split(), value)


def _resource(number, url, links="", when=0):
    return {
        "id": number,
        "node_id": f"N{number}",
        "url": url,
        "created_at": stamp(when),
        "updated_at": stamp(when),
        **{f"{name}_url": url for name in links.split()},
    }


class Shapes:
    def __init__(self, url, name, default_branch):
        self.url, self.name, self.default_branch = url, name, default_branch
        self.web = f"{url}/{name}"
        self.api = f"{url}/repos/{name}"

    def user(self, login):
        return {
            **_resource(1, f"{self.url}/{login}", f"{_USER_LINKS} subscriptions"),
            **_each("gravatar_id bio blog company email hireable location name", None),
            **_each("followers following public_gists public_repos", 0),
            "login": login,
            "site_admin": False,
            "type": "Bot" if login.endswith("[bot]") else "User",
            "user_view_type": "public",
        }

    def repository(self, fork=False):
        owner, name = self.name.split("/")
        owner = "stranger" if fork else owner
        return {
            **_resource(FORK_ID if fork else REPOSITORY_ID, f"{self.url}/{owner}/{name}", _REPOSITORY_LINKS),
            **_each("description homepage language license mirror_url", None),
            **_each(_COUNTS, 0),
            **_each(_SWITCHES, False),
            "default_branch": self.default_branch,
            "fork": fork,
            "full_name": f"{owner}/{name}",
            "has_issues": True,
            "name": name,
            "owner": self.user(owner),
            "pushed_at": stamp(0),
        }

    def run(self, run):
        links = "jobs logs check_suite cancel rerun artifacts workflow html"
        return {
            **_resource(run["id"], f"{self.web}/actions/runs/{run['id']}", links, run["created"]),
            **{key: run[key] for key in ("head_sha", "head_branch", "event", "path", "conclusion")},
            "display_title": "CI",
            "head_commit": None,
            "head_repository": self.repository(run["fork"]),
            "name": "CI",
            "pull_requests": [],
            "repository": self.repository(),
            "run_attempt": run["attempt"],
            "run_number": run["id"],
            "status": _status(run["conclusion"]),
            "workflow_id": run["workflow_id"],
        }

    def job(self, run, job):
        started = job.get("started", run["created"])
        steps = [
            {"name": name, "number": number, "status": _status(conclusion), "conclusion": conclusion}
            | dict(zip(("started_at", "completed_at"), times, strict=False))
            for number, (name, conclusion, *times) in enumerate(job["steps"], 1)
        ]
        return {
            **_resource(job["id"], f"{self.api}/actions/jobs/{job['id']}", "run html check_run"),
            **_each("runner_group_id runner_group_name workflow_name", None),
            **{key: job[key] for key in ("name", "conclusion", "labels")},
            "completed_at": stamp(started + job["seconds"]) if "seconds" in job else None,
            "head_branch": run["head_branch"],
            "head_sha": run["head_sha"],
            "run_attempt": job["attempt"],
            "run_id": run["id"],
            "runner_id": job.get("runner_id"),
            "runner_name": job.get("runner_name"),
            "started_at": stamp(started),
            "status": _status(job["conclusion"]),
            "steps": steps,
        }

    def issue(self, issue, is_pull):
        page = f"{self.web}/{'pull' if is_pull else 'issues'}/{issue['number']}"
        pull = _each("diff_url html_url patch_url url", page)
        return {
            **_resource(issue["number"], page, "comments events html labels repository", issue["updated"]),
            **_each("assignee closed_at milestone", None),
            **{key: issue[key] for key in ("number", "title", "body", "state")},
            **({"pull_request": pull} if is_pull else {}),
            "comments": 0,
            "labels": [self.label(name) for name in issue["labels"]],
            "locked": issue.get("locked", False),
            "user": self.user(issue["user"]),
        }

    def label(self, name):
        blank = _each("archived_at archived_by", None) | {"description": ""}
        return {**_resource(1, self.api), **blank, "name": name, "color": "ffffff", "default": False}

    def comment(self, comment):
        page = f"{self.web}/issues/{comment['issue']}#issuecomment-{comment['id']}"
        return {
            **_resource(comment["id"], page, "html", comment["updated"]),
            "author_association": "MEMBER",
            "body": comment["body"],
            "issue_url": f"{self.api}/issues/{comment['issue']}",
            "user": self.user(comment["user"]),
        }

    def pull(self, pull, issue):
        def end(ref, sha, fork):
            repository = self.repository(fork)
            return {"label": ref, "ref": ref, "sha": sha, "repo": repository, "user": repository["owner"]}

        page = f"{self.repository(pull.get('upstream', False))['html_url']}/pull/{pull['number']}"
        links = "commits diff html issue patch review_comment review_comments statuses"
        return {
            **self.issue(issue, is_pull=True),
            **{f"{name}_url": page for name in links.split()},
            **_each("additions changed_files commits deletions review_comments", 0),
            **_each("auto_merge merge_commit_sha mergeable merged_by", None),
            "_links": _each(_PULL_LINKS, {"href": page}),
            "author_association": "MEMBER",
            "base": end(pull["base_ref"], pull["base_sha"], pull.get("upstream", False)),
            "head": end(pull["head_ref"], pull["head_sha"], pull["fork"]),
            "maintainer_can_modify": False,
            "mergeable_state": "unknown",
            "merged": pull["merged"],
            "merged_at": stamp(0) if pull["merged"] else None,
        }

    def annotation(self, message):
        blank = _each("start_column end_column title raw_details", None) | _each("start_line end_line", 1)
        return {
            **blank,
            "path": ".github",
            "annotation_level": "failure",
            "message": message,
            "blob_href": "",
        }

    def reaction(self, content, login):
        return {**_resource(1, self.api), "content": content, "user": self.user(login)}


def _status(conclusion):
    return "completed" if conclusion else "in_progress"
