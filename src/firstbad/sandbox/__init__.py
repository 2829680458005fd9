"""Runs one commit: a scratch tree, its processes, the log and the journal."""
