"""A search's runs: how they are asked for, recorded and read."""
