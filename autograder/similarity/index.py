"""Which submissions hold each feature, and so which pairs are worth scoring."""

from array import array
from collections import defaultdict
from collections.abc import Iterator, Sequence
from math import log

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

from autograder.similarity.feature_reader import FeatureReader
from autograder.similarity.features import Kind
from autograder.similarity.passages import ADDED, OwnPassage

Numbers = NDArray[np.float64]
Indexes = NDArray[np.int64]
Topic = tuple[str, Kind]  # one kind of feature in the answers to one question

RARE = 100  # a feature has its full weight if only one submission in this many holds it
MAX_HOLDERS = 40  # a feature that more hold suggests no pair, which keeps the work linear
PARTNERS = 15  # with whom each submission is compared in full


class FeatureTable:
    """A row for each submission, and a column for each feature of one topic."""

    def __init__(self, columns: dict[str, int], rows: Indexes, entries: Indexes, size: int) -> None:
        self.columns = columns
        self.holders = np.bincount(entries)
        self.rarity = np.minimum(
            np.log((size + 1) / np.maximum(self.holders - 1, 1)) / log(RARE), 1
        )
        self.held = sparse.csr_array((np.ones(len(rows)), (rows, entries)), (size, len(columns)))
        self.weighted = self.held.multiply(self.rarity).tocsr()
        # What nobody else has may be a disguise, so it makes two answers only a little less alike.
        self.totals = self.weighted @ np.where(self.holders > 1, 1, 0.3)

    def shared(self, first: Indexes, second: Indexes) -> Numbers:
        """For each pair, the weight of the features that both hold."""
        return self.weighted[first].multiply(self.held[second]).sum(axis=1)


def topic_of(passage: OwnPassage, kind: Kind) -> Topic:
    return ADDED if kind == "names" else passage.question, kind


def tables_of(
    works: Sequence[Sequence[OwnPassage]], reader: FeatureReader
) -> dict[Topic, FeatureTable]:
    columns: dict[Topic, dict[str, int]] = defaultdict(dict)
    rows: dict[Topic, array[int]] = defaultdict(lambda: array("q"))
    entries: dict[Topic, array[int]] = defaultdict(lambda: array("q"))
    for number, work in enumerate(works):
        for topic, features in _own_features(work, reader):
            known = columns[topic]
            entries[topic].extend([known.setdefault(each, len(known)) for each in features])
            rows[topic].extend([number] * len(features))
    return {
        topic: FeatureTable(known, np.array(rows[topic]), np.array(entries[topic]), len(works))
        for topic, known in columns.items()
    }


def _own_features(
    work: Sequence[OwnPassage], reader: FeatureReader
) -> Iterator[tuple[Topic, set[str]]]:
    found: dict[Topic, set[str]] = defaultdict(set)
    for passage in work:
        for kind, _, features in reader.pieces(passage):
            found[topic_of(passage, kind)].update([feature for feature, _, _ in features])
    habits: set[str] = set()  # a comment or a crash counts once, however many answers have it
    for topic, texts in found.items():
        own = texts - reader.supplied
        if topic[1] in ("comments", "mistake"):
            own, habits = own - habits, habits | own
        if own:
            yield topic, own


def candidates(tables: Sequence[FeatureTable], size: int) -> tuple[Indexes, Indexes]:
    """Each submission with those that share the most rare features with it, lower number first.

    A sparse product is an inverted index: it visits only the pairs that share a feature.
    """
    sums = sparse.csr_array((size, size))
    for table in tables:
        rare = np.flatnonzero((table.holders > 1) & (table.holders <= MAX_HOLDERS))
        sums += (table.weighted[:, rare] @ table.held[:, rare].T).power(2)
    pairs = set()
    for one in range(size):
        row = slice(sums.indptr[one], sums.indptr[one + 1])
        best = sums.indices[row][np.lexsort((sums.indices[row], -sums.data[row].round(6)))]
        pairs |= {(min(one, n), max(one, n)) for n in best[: PARTNERS + 1].tolist() if n != one}
    first, second = np.array(sorted(pairs), int).reshape(-1, 2).T
    return first, second
