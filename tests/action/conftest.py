from tests.support.github_action import project  # noqa: F401
