"""The one error that reaches the user as a short message, not a traceback."""


class UserError(Exception):
    """Something that the user can mend. The message names the file and the next step."""
