"""The command line: arguments become one request."""
