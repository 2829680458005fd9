"""Running one commit: scratch trees, processes, job replay, toolchains and the journal."""
