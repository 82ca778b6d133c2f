"""`autograder new-term`: move a term into an archive that is a course folder of its own."""
