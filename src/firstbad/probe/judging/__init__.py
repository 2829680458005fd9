"""Judges that look at a real run: they gather the evidence that the pure judges weigh."""
