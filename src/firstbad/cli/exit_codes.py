"""The command's exit codes."""

FOUND = 0
NO_CULPRIT = 1
WRONG_USE = 2
INTERRUPTED = 130
