"""Rewrites a commit's dependency files with some packages as its parent had them.

No package manager runs: the parent's own entries are put back, with their hashes and addresses.
"""
