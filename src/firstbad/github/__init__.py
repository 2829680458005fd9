"""The only code that speaks to GitHub's API."""
