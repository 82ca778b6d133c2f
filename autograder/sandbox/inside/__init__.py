"""The grader's code that runs in the same process as the student's. Its replies are untrusted."""
