"""Makes a test step run only the hunted tests, and say which of them passed."""
