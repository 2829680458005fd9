"""Finds where a noisy number got worse."""
