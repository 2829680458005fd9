"""Requests to the REST API, with our own retries.

PyGithub's would repeat a POST after a 502, which doubles comments, and sleep through a cancellation.
"""

import itertools
import json
import threading
import time
from collections.abc import Callable, Iterator, Mapping
from typing import Any, NamedTuple

from firstbad import __version__
from firstbad.errors import FirstbadError

ATTEMPTS = 4
LONGEST_WAIT = 300.0
PAGE_SIZE = 100


class ApiError(FirstbadError):
    def __init__(self, status: int, cause: str, *next_steps: str) -> None:
        super().__init__(cause, *next_steps)
        self.status = status

    @property
    def uncertain(self) -> bool:
        """The request may have had its effect all the same."""
        return self.status == 0 or self.status >= 500

    @property
    def withheld(self) -> bool:
        """Forbidden, absent or expired: asking again would not help."""
        return self.status in (403, 404, 410)


class Answer(NamedTuple):
    status: int  # 0 when there was none.
    headers: Mapping[str, str]
    data: Any

    @property
    def message(self) -> str:
        return str(self.data.get("message") or "")[:300] if isinstance(self.data, dict) else ""


class Connection:
    """`wait` sleeps for some seconds, and returns True when it was told to give up instead."""

    def __init__(self, api_url: str, token: str, wait: Callable[[float], bool] | None = None) -> None:
        from github import Auth, Github

        self.wait = wait or threading.Event().wait
        self._lock = threading.Lock()  # PyGithub's one connection keeps a request in its attributes.
        self._requester = Github(
            auth=Auth.Token(token) if token else None,
            base_url=api_url.rstrip("/"),
            retry=None,
            seconds_between_requests=None,
            seconds_between_writes=None,
            user_agent=f"firstbad/{__version__}",
        ).requester

    def send(
        self, verb: str, path: str, needs: str, query: Mapping[str, Any] | None = None, body: Any = None
    ) -> Answer:
        """`needs` is the line of `permissions:` that allows this request."""
        for attempt in itertools.count(1):
            answer = self._exchange(verb, path, query, body)
            if 0 < answer.status < 400:
                break
            pause = _rate_limit_pause(answer, attempt)
            error = _error(answer, f"{verb} {path}", needs, pause)
            if pause is None and error.uncertain and verb != "POST":
                pause = backoff(attempt)
            if pause is None or pause > LONGEST_WAIT or attempt == ATTEMPTS or self.wait(pause):
                raise error
        return answer

    def pages(self, path: str, needs: str, query: Mapping[str, Any], key: str = "") -> Iterator[list[Any]]:
        """Each page is asked for only when the caller wants it."""
        for page in itertools.count(1):
            answer = self.send("GET", path, needs, {**query, "per_page": PAGE_SIZE, "page": page})
            items = answer.data.get(key) if isinstance(answer.data, dict) else answer.data
            if not isinstance(items, list):
                raise ApiError(404, f"GitHub's answer to `GET {path}` is not a list.")
            yield items
            if 'rel="next"' not in answer.headers.get("link", ""):
                return

    def _exchange(self, verb: str, path: str, query: Mapping[str, Any] | None, body: Any) -> Answer:
        try:
            with self._lock:
                status, headers, text = self._requester.requestJson(verb, path, dict(query or {}), None, body)
        except (OSError, RuntimeError) as error:  # The second is PyGithub's word for a stray redirect.
            return Answer(0, {}, {"message": type(error).__name__})
        try:
            return Answer(status, headers, json.loads(text or "null"))
        except ValueError:
            garbled = {"message": "the answer is not JSON"}
            expected = status >= 300 or path.endswith("/logs")
            return Answer(status, headers, text) if expected else Answer(0, headers, garbled)


def backoff(attempt: int) -> float:
    return float(0.5 * 3 ** (attempt - 1))


def _rate_limit_pause(answer: Answer, attempt: int) -> float | None:
    if answer.status not in (403, 429):
        return None
    headers = answer.headers
    if headers.get("retry-after", "").isdecimal():
        return float(headers["retry-after"])
    if headers.get("x-ratelimit-remaining") == "0" and headers.get("x-ratelimit-reset", "").isdecimal():
        return max(int(headers["x-ratelimit-reset"]) - time.time(), 0) + 1
    return 60.0 * attempt if answer.status == 429 or "rate limit" in answer.message.lower() else None


def _error(answer: Answer, request: str, needs: str, rate_limit_pause: float | None) -> ApiError:
    status, said = answer.status, f" ({answer.message})" if answer.message else ""
    if rate_limit_pause is not None:
        minutes = round(rate_limit_pause / 60) + 1
        return ApiError(429, "GitHub's rate limit is used up.", f"Run this again in {minutes} minutes.")
    if status == 401:
        return ApiError(status, f"GitHub did not accept the token{said}.", "Give a valid token.")
    if status == 403:
        advice = f"Add `{needs}` under `permissions:` in the workflow."
        return ApiError(status, f"The token may not `{request}`{said}.", advice)
    if status == 0 or status >= 500:
        cause = f"GitHub did not answer `{request}`{said or f' ({status})'}."
        return ApiError(status, cause, "Check the API's address, or run this again later.")
    return ApiError(status, f"GitHub answered `{request}` with {status}{said}.")
