"""Errors: each names its cause and the next step."""
