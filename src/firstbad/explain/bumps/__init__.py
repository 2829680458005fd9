"""The packages that a culprit moves, and which of them is at fault."""
