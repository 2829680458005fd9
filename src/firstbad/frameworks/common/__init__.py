"""The interface that each test runner fills in, and the code that runners share."""
