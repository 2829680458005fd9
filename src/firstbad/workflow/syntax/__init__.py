"""A workflow or action file as it is written: YAML, then jobs and steps."""
