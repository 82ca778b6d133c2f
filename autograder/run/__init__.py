"""Step 3: run student code in a contained process."""
