"""Jobs and their matrix: the legs that a workflow expands to, and the choice among them."""
