"""GitHub's `${{ }}` language."""
