"""What a search for a fix does otherwise. Good and bad keep their meaning, but the bad end is the older."""
