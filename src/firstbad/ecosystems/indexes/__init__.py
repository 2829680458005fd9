"""A package index on loopback that hides late releases of the real one. It needs only the standard library.

Installers' own settings for a date differ from each other, and some fail silently.
"""
