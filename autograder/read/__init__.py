"""Step 2: from the bytes that a student handed in to notebooks rebuilt on the masters."""
