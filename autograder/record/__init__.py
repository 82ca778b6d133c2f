"""Step 5: keep results in `autograded/` and the gradebook."""
