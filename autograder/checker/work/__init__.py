"""The one definition of a student's work, shared by the student's checks and the grader."""
