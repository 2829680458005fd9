"""What firstbad knows of package managers. To support another, add one file to `managers/`."""
