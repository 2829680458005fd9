"""The only code that speaks to a Docker engine."""
