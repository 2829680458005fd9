"""Project histories with a known truth, each made from a seed. Nothing here knows how firstbad searches."""
