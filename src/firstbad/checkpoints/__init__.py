"""Snapshots of a working tree, rewind, and the hooks of coding agents."""
