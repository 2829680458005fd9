"""Find the commit that broke the build, and prove it."""

__version__ = "1.0.0"
