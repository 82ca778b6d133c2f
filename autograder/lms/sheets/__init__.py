"""The instructor's own sheet from the LMS: a roster to `collect`, and a form to `export`."""
