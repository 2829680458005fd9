"""Writes comments, issues and the step summary. No tested code runs here."""
