"""Step 4: decide the marks, outside the process of the student."""
