"""Judges turn a finished run into a verdict: by its tests or exit code, a number or a picture."""
