"""Errors that are not caused by a student's wrong answer."""


class UserError(Exception):
    """Something that the user can fix. The message names the file and the next step."""


class GraderFailure(Exception):
    """The grader, the machine or the sandbox failed. Grading is retried, then held for review."""
