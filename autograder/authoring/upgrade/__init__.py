"""`autograder upgrade`: a three-way merge of a newer kit into an instructor's course."""
