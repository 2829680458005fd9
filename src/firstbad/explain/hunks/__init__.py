"""The fewest hunks of a culprit that break its parent."""
