"""Workflow files: YAML, expressions, matrix and the replay plan. Pure."""
