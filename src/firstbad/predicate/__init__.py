"""Writes `predicate.sh`: the check as a script that `git bisect run` accepts."""
