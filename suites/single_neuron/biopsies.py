"""Rows of the real data, for the cases of every notebook."""

import io

import pandas as pd

from autograder.declare import Rng, supplied

RAW = pd.read_csv(io.StringIO(supplied("breast-cancer-wisconsin.csv")), dtype=str)
COMPLETE = RAW[RAW["Bare_Nuclei"] != "?"].drop(columns="Code_number").astype(int)
FEATURES = list(COMPLETE.columns[:-1])


def some(rng: Rng, count: int) -> pd.DataFrame:
    """Different biopsies without gaps, in a random order, under their row labels in the file."""
    return COMPLETE.sample(count, random_state=rng)
