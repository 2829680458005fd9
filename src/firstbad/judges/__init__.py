"""From a run's evidence to a verdict: exit code, failing tests, metric, image. Pure."""
