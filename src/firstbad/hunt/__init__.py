"""The search: one driver takes every mode through the ends, the bisection and the proof."""
