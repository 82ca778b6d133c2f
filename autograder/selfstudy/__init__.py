"""Generate the self-study edition, and update it without losing a learner's work."""
