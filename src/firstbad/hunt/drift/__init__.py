"""When no commit is to blame, or not only one: finds what changed outside the repository."""
