"""PyGithub's requester, with our retries and errors.

Its own retries would repeat a POST after a 502, which doubles comments, and sleep through a cancellation.
"""

import itertools
import json
import re
import threading
import time
from collections.abc import Callable
from typing import Any

from github import Auth, Github
from github.Requester import Requester

from firstbad import __version__
from firstbad.github.errors import ApiError, Locked, NoAnswer, api_error
from firstbad.report.errors import github as errors

ATTEMPTS = 4
LONGEST_WAIT = 300.0
PAGE_SIZE = 100

Wait = Callable[[float], bool]  # Sleeps for some seconds. True when it was told to give up instead.


class RestClient(Requester):
    """`permission` is the line of `permissions:` that allows this client's requests."""

    def __init__(self, api_url: str, token: str, wait: Wait, permission: str) -> None:
        github = Github(
            auth=Auth.Token(token) if token else None,
            base_url=api_url.rstrip("/"),
            lazy=True,
            per_page=PAGE_SIZE,
            retry=None,
            seconds_between_requests=None,
            seconds_between_writes=None,
            user_agent=f"firstbad/{__version__}",
        )
        super().__init__(**github.requester.kwargs)
        self._wait, self._permission = wait, permission
        self._lock = threading.Lock()  # PyGithub's one connection keeps a request in its attributes.

    def requestJsonAndCheck(
        self,
        verb: str,
        url: str,
        parameters: dict[str, Any] | None = None,
        headers: dict[str, str] | None = None,
        input: Any = None,
        follow_302_redirect: bool = False,
    ) -> tuple[dict[str, Any], Any]:
        """All of PyGithub's methods end here. Whatever host a link names, the request goes to the API's."""
        request = f"{verb} {url.partition('?')[0]}"
        for attempt in itertools.count(1):
            status, received, data = self._exchange(verb, url, parameters, input)
            if 0 < status < 400:
                break
            message = str(data.get("message") or "")[:300] if isinstance(data, dict) else ""
            if (pause := _rate_limit_pause(status, received, message, attempt)) is not None:
                error = api_error(429, errors.rate_limited(pause))
            else:
                error = self._error(status, request, message)
                pause = backoff(attempt) if isinstance(error, NoAnswer) and verb != "POST" else None
            if pause is None or pause > LONGEST_WAIT or attempt == ATTEMPTS or self._wait(pause):
                raise error
        if ("per_page" in (parameters or {}) or "per_page=" in url) and not _is_page(data):
            raise api_error(404, errors.not_a_list(request))
        return received, {} if data is None else data

    def _error(self, status: int, request: str, message: str) -> ApiError:
        if status < 500 and re.search(r"(?i)\blocked\b", message):
            return Locked(status, errors.locked())
        if status < 500 and re.search(r"(?i)issues .*disabled", message):
            return api_error(status, errors.issues_are_off())
        if status == 403 and re.search(
            r"(?i)archived|blocked|interactions|allow list|SAML|disabled", message
        ):
            return api_error(status, errors.refused(request, message))
        return api_error(status, errors.failed(status, request, message, self._permission))

    def _exchange(self, verb: str, url: str, query: Any, body: Any) -> tuple[int, dict[str, Any], Any]:
        try:
            with self._lock:
                status, headers, text = self.requestJson(verb, url, query, None, body)
        except (OSError, RuntimeError) as error:  # The second is PyGithub's word for a stray redirect.
            return 0, {}, {"message": type(error).__name__}
        try:
            return status, headers, json.loads(text or "null")
        except ValueError:
            is_text = status >= 300 or url.endswith("/logs")
            return (status, headers, text) if is_text else (0, headers, {"message": errors.NOT_JSON})


def backoff(attempt: int) -> float:
    return float(0.5 * 3 ** (attempt - 1))


def _is_page(data: Any) -> bool:
    items = data.get("workflow_runs", data.get("jobs")) if isinstance(data, dict) else data
    return isinstance(items, list) and all(isinstance(item, dict) for item in items)


def _rate_limit_pause(status: int, headers: dict[str, str], message: str, attempt: int) -> float | None:
    if status not in (403, 429):
        return None
    if headers.get("retry-after", "").isdecimal():
        return float(headers["retry-after"])
    if headers.get("x-ratelimit-remaining") == "0" and headers.get("x-ratelimit-reset", "").isdecimal():
        return max(int(headers["x-ratelimit-reset"]) - time.time(), 0) + 1
    return 60.0 * attempt if status == 429 or "rate limit" in message.lower() else None
