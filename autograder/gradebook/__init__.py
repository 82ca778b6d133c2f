"""Store results in nbgrader's gradebook and `autograded/`, and compute each final grade."""
