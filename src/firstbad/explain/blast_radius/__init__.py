"""What else a culprit may have touched, each item with its reason."""
