"""Words for steps that an answer sends another way than the solution does."""

import re
from itertools import zip_longest

from .serialization import Observations

NO_ERROR = "no error"


def path_fault(got: Observations, expected: Observations) -> str:
    """The first step with another line, or with another error. Nothing if there is none."""
    for number, (ours, theirs) in enumerate(zip_longest(got, expected, fillvalue=""), 1):
        if ours != theirs:
            found, wanted = (
                each.rpartition(" at step ")[0] or "its end" for each in (ours, theirs)
            )
            return (
                f"at step {number}, the check reaches {found}, but with a right answer it reaches "
                f"{wanted}. Look at when your code should raise an error or stop."
            )
        call = re.fullmatch(r"`raised\(([^,]+?)(?:, (.*))?\)`( at step \d+)", theirs)
        own, right = got[ours], expected[theirs]
        if call and isinstance(own, str) and own != right:
            step = f"`{call[1]}({call[2] or ''})`{call[3]}"
            return f"{step} raises {own}, but it should raise {right}."
    return ""
