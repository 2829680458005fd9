"""What a step is, what it is for, and which steps of a list a replay runs."""
