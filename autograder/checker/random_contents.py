"""What a random result holds besides numbers: text, keys, and values that cannot be measured."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Any

import numpy as np
import pandas as pd

COUNT_OF = "the count of "  # starts the name of a measure that is 0 where it is missing


@dataclass
class Contents:
    texts: list[str] = field(default_factory=list)
    keys: list[str] = field(default_factory=list)
    others: set[str] = field(default_factory=set)  # the names of their types

    def add(self, value: Any) -> "Contents":
        if isinstance(value, np.ndarray | pd.Series | pd.DataFrame):
            array = np.asarray(value)
            value = [] if array.dtype.kind in "biuf" else list(array.flat)
        if isinstance(value, dict):
            self.keys += sorted(map(str, value))
            value = [value[key] for key in sorted(value, key=str)]
        if isinstance(value, list | tuple | range):
            for each in value:
                self.add(each)
        elif isinstance(value, str):
            self.texts.append(value)
        elif not isinstance(value, int | float | np.integer | np.floating | np.bool_ | None):
            self.others.add(type(value).__name__)
        return self


def unmeasured(contents: list[Contents]) -> str:
    """Words for what the measures would miss in these results, if anything."""
    if others := sorted({kind for each in contents for kind in each.others}):
        return f"a value of type {others[0]}"
    is_varied = any(each.keys != contents[0].keys for each in contents)
    return "a dictionary whose keys vary" if is_varied else ""


def text_measures(contents: list[Contents]) -> Iterator[tuple[str, list[float]]]:
    """Each has a value for each call."""
    texts = ["".join(each.texts) for each in contents]
    if not any(texts):
        return
    counts = [Counter(text) for text in texts]
    yield "the length of the text", [len(text) for text in texts]
    for character in sorted(filter(str.isascii, set().union(*counts))):
        yield f"{COUNT_OF}{character!r} in the text", [each[character] for each in counts]
    yield "the number of different characters", [len(each) for each in counts]
    codes = [[ord(character) for character in text] or [0] for text in texts]
    yield "the lowest character code", [min(each) for each in codes]
    yield "the highest character code", [max(each) for each in codes]
    yield "the mean character code", [sum(each) / len(each) for each in codes]
    yield "the code of the first character", [each[0] for each in codes]
    yield "the code of the last character", [each[-1] for each in codes]
