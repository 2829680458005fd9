"""What a replay would do with each step of a job, found without running any."""
