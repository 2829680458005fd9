"""The GitHub Action: an event and its inputs become one request, and the result a comment."""
