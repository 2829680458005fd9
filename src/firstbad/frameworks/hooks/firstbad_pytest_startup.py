# mypy: ignore-errors
"""Names our plugin to a pytest that may load none by itself. The project's Python may be as old as 2.7.

Set any earlier, the variable would reach a pytest that cannot import the plugin, which is an error.
"""

import os
import sys


class _Watcher:
    """Finds nothing. pytest imports this built-in plugin as a session starts, before it reads the variable."""

    def find_spec(self, name, path=None, target=None):
        if name == "_pytest.helpconfig":
            named = [os.environ.get("PYTEST_PLUGINS"), "firstbad_pytest"]
            os.environ["PYTEST_PLUGINS"] = ",".join(filter(None, named))

    find_module = find_spec


sys.meta_path.insert(0, _Watcher())
