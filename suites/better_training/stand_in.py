"""What the later exercises of notebook 4 are given, so as not to depend on the student's class."""

from typing import Any


class Value:
    """It has the lesson's name, because error messages show it."""

    def __init__(self, data: float, links: Any = ()) -> None:
        self.data, self.links, self.grad = data, links, 0
