"""What firstbad knows of each package manager, one file for each."""
