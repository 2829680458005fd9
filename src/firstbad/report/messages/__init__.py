"""Notes, replies and log lines."""
