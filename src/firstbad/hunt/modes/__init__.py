"""A mode says how two commits are told apart. The driver does the rest."""
