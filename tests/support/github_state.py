"""What the stand-in knows, and how each endpoint answers from it."""

import base64
import itertools
import re
import subprocess
import time
from urllib.parse import unquote, urlencode

from tests.support.github_shapes import Shapes

BOT = "github-actions[bot]"
BODY_LIMIT = 65_536
FILTERED_RUNS_CAP = 1000


class Refusal(Exception):
    def __init__(self, status, message):
        self.status, self.message = status, message


class State:
    def __init__(self, url, scenario):
        self.url = self.api_url = url
        self.name = scenario.get("repository", "o/r")
        self.shapes = Shapes(url, self.name, scenario.get("default_branch", "main"))
        self.login = scenario.get("login", BOT)
        self.permissions = dict(scenario.get("permissions", {}))
        self.unindexed = set()  # Ids of runs that filtered lists leave out, as a stale search index does.
        self.has_issues = scenario.get("has_issues", True)
        self.upstream_pulls = []  # A fork lists these beside its own.
        self.runs, self.pulls, self.issues, self.comments = {}, {}, {}, {}
        self.reactions, self._workflow_ids = [], {}
        self._ids = itertools.count(1000)
        self._clock = itertools.count(int(time.time()) - 100_000)
        adders = (self.add_run, self.add_pull, self.add_issue, self.add_comment)
        for key, add in zip(("runs", "pulls", "issues", "comments"), adders, strict=True):
            for item in scenario.get(key, ()):
                add(**item)

    def add_run(self, head_sha, conclusion, jobs=(), **fields):
        usual = {"event": "push", "head_branch": self.shapes.default_branch, "fork": False, "attempt": 1}
        run = {**usual, "id": next(self._ids), "path": ".github/workflows/ci.yml", **fields}
        job = {"labels": ["ubuntu-latest"], "steps": [], "log": None, "attempt": run["attempt"]}
        self.runs[run["id"]] = run | {
            "conclusion": conclusion,
            "created": next(self._clock),
            "head_sha": head_sha,
            "jobs": [{**job, "id": next(self._ids), **given} for given in jobs],
            "workflow_id": self._workflow_ids.setdefault(run["path"], 50 + len(self._workflow_ids)),
        }
        return run["id"]

    def add_pull(self, number, commits=(), author="ann", labels=(), merged=True, **fields):
        usual = {"head_ref": "topic", "base_ref": self.shapes.default_branch, "base_sha": "0" * 40}
        head = {"head_sha": commits[-1] if commits else "0" * 40, "fork": False}
        self.pulls[number] = {
            **usual,
            **head,
            "number": number,
            "commits": commits,
            "merged": merged,
        } | fields
        return self.add_issue(number, user=author, labels=labels, state="closed" if merged else "open")

    def add_upstream_pull(self, number, commits, author="stranger"):
        """In the repository that this one was forked from, where numbers mean something else."""
        usual = {"head_ref": "topic", "base_ref": "main", "base_sha": "0" * 40, "fork": False, "merged": True}
        pull = {**usual, "number": number, "commits": commits, "head_sha": commits[-1], "upstream": True}
        issue = {"number": number, "title": "Theirs", "body": "", "user": author, "labels": [], "updated": 0}
        self.upstream_pulls.append((pull, issue | {"state": "closed"}))

    def add_issue(self, number=None, title="A title", body="", user="ann", labels=(), state="open"):
        number = number or max(self.issues, default=0) + 1
        self.issues[number] = {"number": number, "title": title, "body": body, "user": user}
        self.issues[number] |= {"labels": list(labels), "state": state, "updated": next(self._clock)}
        return number

    def add_comment(self, issue, body, user="ann", **fields):
        comment = {"id": next(self._ids), "issue": issue, "body": body, "user": user, **fields}
        self.comments[comment["id"]] = comment | {"updated": next(self._clock)}
        return comment["id"]

    def run_event(self, run_id):
        return self._event("completed", "ann", workflow_run=self.shapes.run(self.runs[run_id]))

    def label_event(self, number, sender, label="bisect"):
        pull = self._pull(number)
        return self._event("labeled", sender, number=number, pull_request=pull, label={"name": label})

    def comment_event(self, comment_id):
        comment = self.comments[comment_id]
        parts = {"issue": self._issue(comment["issue"]), "comment": self.shapes.comment(comment)}
        return self._event("created", comment["user"], **parts)

    def _event(self, action, sender, **parts):
        about = {"repository": self.shapes.repository(), "sender": self.shapes.user(sender)}
        return {"action": action, **about, **parts}

    def answer(self, method, path, query, sent):
        """The status, the JSON and the headers."""
        self.headers, self._path, self._query, self._sent = {}, path, query, sent
        if len((sent or {}).get("body", "")) > BODY_LIMIT:
            raise Refusal(422, "Body is too long (maximum is 65536 characters)")
        routes = (
            ("GET /user", self._user),
            ("GET ", self.shapes.repository),
            ("GET /actions(?:/workflows/([^/]+))?/runs", self._list_runs),
            (r"GET /actions/runs/(\d+)", lambda number: self.shapes.run(self.runs[number])),
            (r"GET /actions/runs/(\d+)(?:/attempts/(\d+))?/jobs", self._list_jobs),
            (r"GET /actions/jobs/(\d+)/logs", self._log_link),
            (r"GET /check-runs/(\d+)/annotations", self._annotations),
            ("GET /contents/(.+)", self._contents),
            ("GET /collaborators/([^/]+)/permission", self._permission),
            ("GET /commits/([0-9a-f]+)/pulls", self._commit_pulls),
            (r"GET /pulls/(\d+)", self._pull),
            ("GET /issues", self._list_issues),
            ("POST /issues", self._open_issue),
            (r"GET /issues/(\d+)", self._issue),
            (r"PATCH /issues/(\d+)", self._edit_issue),
            (r"GET /issues(?:/(\d+))?/comments", self._list_comments),
            (r"POST /issues/(\d+)/comments", self._post_comment),
            (r"GET /issues/comments/(\d+)", lambda number: self.shapes.comment(self.comments[number])),
            (r"PATCH /issues/comments/(\d+)", self._edit_comment),
            (r"POST /issues/comments/(\d+)/reactions", self._react),
            (r"DELETE /issues/(\d+)/labels/([^/]+)", self._unlabel),
        )
        for pattern, handler in routes:
            if match := re.fullmatch(pattern, f"{method} {path.removeprefix(f'/repos/{self.name}')}"):
                try:
                    answer = handler(*map(_argument, match.groups()))
                except (KeyError, ValueError):
                    break
                status = 302 if "Location" in self.headers else 201 if method == "POST" else 200
                return status, answer, self.headers
        raise Refusal(404, "Not Found")

    def log(self, job_id):
        return self._job(job_id)["log"]

    def _job(self, job_id):
        return {job["id"]: job for run in self.runs.values() for job in run["jobs"]}[job_id]

    def _annotations(self, job_id):
        if "annotations" not in self._job(job_id):  # As in a private repository, without `checks: read`.
            raise Refusal(403, "Resource not accessible by integration")
        return list(map(self.shapes.annotation, self._job(job_id)["annotations"]))

    def _contents(self, path):
        show = ["git", "-C", self.git, "show", f"{self._query['ref']}:{path}"]
        content = subprocess.run(show, capture_output=True, check=False).stdout
        links = dict.fromkeys(("url", "git_url", "html_url", "download_url"), self.url)
        about = {"type": "file", "name": path, "path": path, "sha": "0" * 40, "size": len(content), **links}
        about["_links"] = dict.fromkeys(("git", "html", "self"), self.url)
        return about | {"encoding": "base64", "content": base64.encodebytes(content).decode()}

    def _page(self, items):
        size, page = min(int(self._query.get("per_page", 30)), 100), int(self._query.get("page", 1))
        if page * size < len(items):
            following = urlencode({**self._query, "page": page + 1})
            self.headers["Link"] = f'<{self.url}{self._path}?{following}>; rel="next"'
        return items[(page - 1) * size : page * size]

    def _user(self):
        if self.login.endswith("[bot]"):
            raise Refusal(403, "Resource not accessible by integration")
        return self.shapes.user(self.login)

    def _list_runs(self, workflow):
        runs = list(reversed(self.runs.values()))
        if workflow is not None:
            runs = [run for run in runs if workflow in (run["workflow_id"], run["path"].split("/")[-1])]
        fields = {"branch": "head_branch", "event": "event", "status": "conclusion", "head_sha": "head_sha"}
        filters = {fields[name]: value for name, value in self._query.items() if name in fields}
        if filters:
            runs = [run for run in runs if filters.items() <= run.items() and run["id"] not in self.unindexed]
            runs = runs[:FILTERED_RUNS_CAP]
        return {"total_count": len(runs), "workflow_runs": [self.shapes.run(run) for run in self._page(runs)]}

    def _list_jobs(self, number, attempt):
        run = self.runs[number]
        jobs = [job for job in run["jobs"] if job["attempt"] == (attempt or run["attempt"])]
        jobs = list(map(self._as_listed, jobs))
        return {"total_count": len(jobs), "jobs": [self.shapes.job(run, job) for job in self._page(jobs)]}

    def _as_listed(self, job):
        """For its first `lag` listings, a running job seems to be in its first step."""
        if not job.get("lag"):
            return job
        job["lag"] -= 1
        return job | {"conclusion": None, "steps": [[name, None] for name, *_ in job["steps"]]}

    def _log_link(self, job_id):
        if self.log(job_id) is None:
            raise Refusal(410, "Gone")
        self.headers["Location"] = f"{self.url}/_log/{job_id}"

    def _permission(self, login):
        level = self.permissions.get(login, "read")
        return {"permission": level, "role_name": level, "user": None}

    def _commit_pulls(self, sha):
        theirs = [self.shapes.pull(*parts) for parts in self.upstream_pulls if sha in parts[0]["commits"]]
        return theirs + [self._pull(number) for number, pull in self.pulls.items() if sha in pull["commits"]]

    def _open_issue(self):
        if not self.has_issues:
            raise Refusal(410, "Issues has been disabled in this repository.")
        return self._issue(self.add_issue(user=self.login, **self._sent))

    def _pull(self, number):
        return self.shapes.pull(self.pulls[number], self.issues[number])

    def _issue(self, number):
        return self.shapes.issue(self.issues[number], number in self.pulls)

    def _list_issues(self):
        state, creator = self._query.get("state", "open"), self._query.get("creator")
        issues = [
            issue
            for issue in sorted(self.issues.values(), key=lambda issue: -issue["updated"])
            if state in ("all", issue["state"]) and creator in (None, issue["user"])
        ]
        return [self._issue(issue["number"]) for issue in self._page(issues)]

    def _edit_issue(self, number):
        self.issues[number] |= self._sent | {"updated": next(self._clock)}
        return self._issue(number)

    def _list_comments(self, issue):
        comments = [comment for comment in self.comments.values() if issue in (None, comment["issue"])]
        if self._query.get("direction") == "desc":
            comments.sort(key=lambda comment: -comment["updated"])
        return [self.shapes.comment(comment) for comment in self._page(comments)]

    def _post_comment(self, issue):
        if self.issues[issue].get("locked"):
            raise Refusal(403, "Unable to create comment because issue is locked.")
        created = self.add_comment(self.issues[issue]["number"], self._sent["body"], self.login)
        return self.shapes.comment(self.comments[created])

    def _edit_comment(self, number):
        self.comments[number] |= self._sent | {"updated": next(self._clock)}
        return self.shapes.comment(self.comments[number])

    def _react(self, comment):
        self.reactions.append({"comment": comment, **self._sent})
        return self.shapes.reaction(self._sent["content"], self.login)

    def _unlabel(self, number, label):
        self.issues[number]["labels"].remove(label)
        return [self.shapes.label(name) for name in self.issues[number]["labels"]]


def _argument(text):
    return text and (int(text) if text.isdigit() and len(text) < 40 else unquote(text))
