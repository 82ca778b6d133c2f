"""An ordinary test may give partial credit: the value of its last line is then its mark."""

import math
import re

TOLERANCE = 1e-6


def plain_credit(value: str, points: float) -> float:
    """As nbgrader reads the value's text: only a plain number is a mark."""
    share = share_of(value, points) if re.fullmatch(r"[\d.]+(e-?\d+)?", value) else None
    return 1 if share is None or share >= 1 - TOLERANCE else share


def share_of(value: str, points: float) -> float | None:
    value = re.sub(r"^np\.\w+\((.*)\)$|^np\.(\w+)_$", r"\1\2", value)
    if value in ("True", "False"):
        return float(value == "True")
    try:
        return 0 if math.isnan(number := float(value)) else number / points
    except (ValueError, ZeroDivisionError):
        return None
