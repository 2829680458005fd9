"""The commit graph and the strategies that choose what to test. Pure."""
