"""Runs the plan's search. This is the only part of the action that starts tested code."""
