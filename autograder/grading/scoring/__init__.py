"""Decide the marks of one submission, outside the student's process."""
