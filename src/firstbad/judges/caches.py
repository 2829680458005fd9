"""Keeps runners and build tools from replaying an earlier verdict. Compiler caches stay on."""

from collections.abc import Mapping

from firstbad.frameworks import FRAMEWORKS

_TASK_RUNNERS = {"TURBO_FORCE": "true", "NX_SKIP_NX_CACHE": "true", "WIREIT_CACHE": "none"}


def without_caches(env: Mapping[str, str]) -> dict[str, str]:
    fresh = {**env, **_TASK_RUNNERS}
    for framework in FRAMEWORKS:
        fresh |= framework.cache_switches(fresh)
    return fresh
