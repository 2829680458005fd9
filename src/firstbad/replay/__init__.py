"""Replays a job of a workflow at each commit."""
