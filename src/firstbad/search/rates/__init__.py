"""Finds where an intermittent failure became more frequent."""
