"""The story in order: anchor, search, confirm, explain."""
