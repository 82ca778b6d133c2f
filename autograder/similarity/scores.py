"""Score what two submissions share, against what others share in the same class.

Evidence is in nats: a match that one pair in a thousand has is worth log(1000).
"""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from math import log

import numpy as np

from autograder.similarity.features import Kind
from autograder.similarity.index import RARE, FeatureTable, Indexes, Numbers, Topic, candidates

# About how many nats a rare feature is worth. Features overlap, so each is worth less than one.
WORTH: dict[Kind, float] = {"code": 0.4, "comments": 0.3, "text": 0.3, "names": 0.5, "mistake": 5}
SAMPLE = 100  # submissions that everyone is compared with, to learn what is usual
PRIOR_PAIRS = 10  # how many pairs `WORTH` counts as, beside those of the class
EXPECTED = 1.5  # an answer that is less surprising than this counts against copying
CLOSE, CLOSE_ANSWERS = 0.5, 4  # a pair this alike on average says nothing about honest work
ONE_MORE = 3  # features that differ if a statement is added: itself, and the two wholes
COMMON = 0.25  # a structure that this share of the class has is an obvious one
LEAST_STRUCTURE = 10  # for a lead by structure: a small class makes any choice look rare
# How many nats more a lead has than the luckiest of the class's pairs can expect.
MARGIN = {"whole": 11, "text": 6, "notebook": 10, "structure": 2}
TIMES_TYPICAL = 2.6  # a lead, against what a typical student has with their best partner


@dataclass(frozen=True)
class ScoredPair:
    works: tuple[int, int]
    score: float  # 1 is the least that makes a lead
    matches: dict[Topic, float]  # the evidence in each


def unusual_pairs(
    tables: Mapping[Topic, FeatureTable], order: Sequence[str], size: int
) -> list[ScoredPair]:
    """Strongest first. `order` lists the assignment's questions."""
    first, second = candidates([*tables.values()], size)
    if not len(first):
        return []
    shared = {topic: table.shared(first, second) for topic, table in tables.items()}
    code: list[Topic] = [(q, "code") for q in order if (q, "code") in tables]
    text: list[Topic] = [(q, "text") for q in order if (q, "text") in tables]
    answers = [topic for topic in tables if topic in code + text]

    alike, both = np.zeros(len(first)), np.zeros(len(first))
    for topic in answers:
        product = tables[topic].totals[first] * tables[topic].totals[second]
        alike += shared[topic] / np.maximum(np.sqrt(product), 1e-9)
        both += product > 0
    is_close = (both >= CLOSE_ANSWERS) & (alike > CLOSE * both)

    evidence = {}
    for topic, table in tables.items():
        if topic[1] == "structure":
            continue
        ours, theirs = table.totals[first], table.totals[second]
        likeness = _likeness(shared[topic], ours, theirs)
        usual = _usual_likeness(table, first[is_close], second[is_close])
        surprise = _surprise(likeness, usual, WORTH[topic[1]] * shared[topic] * likeness)
        if topic in answers:
            evidence[topic] = np.where(ours * theirs > 0, surprise - EXPECTED, 0)
        else:  # a copier changes these first, so a difference means nothing
            evidence[topic] = np.maximum(surprise - 3 * EXPECTED, 0)
    others = [evidence[topic] for topic in evidence if topic not in answers]
    in_code, in_text = (_best_run([evidence[t] for t in each], len(first)) for each in (code, text))
    # Parts are also judged alone, or the chance matches in all the rest would drown a copied one.
    views = {
        "whole": sum(others, in_code + in_text),
        "text": in_text,
        "notebook": _best_notebook({topic: evidence[topic] for topic in answers}, len(first)),
    }
    scores = np.max(
        [
            sums / _threshold(sums * ~is_close, first, second, size, MARGIN[view])
            for view, sums in views.items()
        ],
        axis=0,
    )
    in_structure, structures = _same_structures(tables, order, first, second, size)
    bar = _threshold(in_structure, first, second, size, MARGIN["structure"])
    by_structure = in_structure / max(bar, LEAST_STRUCTURE)
    evidence |= {topic: each * (by_structure >= 1) for topic, each in structures.items()}
    scores = np.maximum(scores, by_structure)
    found = [
        ScoredPair(
            (int(first[n]), int(second[n])),
            round(float(scores[n]), 6),
            {topic: float(each[n]) for topic, each in evidence.items() if each[n] > 0},
        )
        for n in np.flatnonzero(scores >= 1)
    ]
    return sorted(found, key=lambda pair: -pair.score)


def _same_structures(
    tables: Mapping[Topic, FeatureTable],
    order: Sequence[str],
    first: Indexes,
    second: Indexes,
    size: int,
) -> tuple[Numbers, dict[Topic, Numbers]]:
    """The evidence from writing each answer in the same way, in all and for each question.

    A short answer has few forms, but the same form in answer after answer is rare. Obvious forms
    go together, as one student follows every hint, so they all count as one answer at most.
    """
    own, obvious, evidence = np.zeros(len(first)), np.zeros(len(first)), {}
    for question in order:
        topic: Topic = question, "structure"
        if not (table := tables.get(topic)):
            continue
        apart = abs(table.held[first] - table.held[second]).sum(axis=1)
        rarity = table.weighted.max(axis=1).toarray().ravel()  # that of the whole structure
        nats = np.minimum(rarity[first], rarity[second]) * log(RARE)
        evidence[topic] = nats = nats * (apart <= ONE_MORE)
        code = tables.get((question, "code"))  # without that of the hints and the model answer
        is_own = (nats > -log(COMMON)) & (code.shared(first, second) > 0 if code else False)
        own += nats * is_own - EXPECTED * np.select([apart == 0, apart <= ONE_MORE], [0, 0.5], 1)
        obvious += nats * ~is_own
    return own + np.minimum(obvious, log(size)), evidence


def _likeness(shared: Numbers, ours: Numbers, theirs: Numbers) -> Numbers:
    """From 0 to 1. Of two pairs of equal answers, the more unusual is the more alike."""
    return np.round(shared / (np.sqrt(ours * theirs) + 1), 6)


def _usual_likeness(table: FeatureTable, first: Indexes, second: Indexes) -> Numbers:
    """Between everyone and a sample of the class. It is NaN for these pairs, and for oneself."""
    size = len(table.totals)
    sample = np.arange(min(size, SAMPLE)) * size // min(size, SAMPLE)
    shared = (table.weighted @ table.held[sample].T).toarray()
    likeness = _likeness(shared, table.totals[:, None], table.totals[sample])
    close = np.concatenate([first * size + second, second * size + first])
    everyone = np.arange(size)[:, None]
    likeness[np.isin(everyone * size + sample, close) | (everyone == sample)] = np.nan
    return likeness


def _surprise(likeness: Numbers, usual: Numbers, worth: Numbers) -> Numbers:
    """How rarely two answers are this alike, with more for a long match that is beyond the usual.

    Counting cannot show that something is rarer than one pair in the class, but its length can.
    """
    others = np.sort(usual[~np.isnan(usual)])  # each pair is there twice
    as_alike = np.maximum(len(others) - np.searchsorted(others, likeness), 1) / 2
    counted = np.log((len(others) / 2 + PRIOR_PAIRS) / (as_alike + PRIOR_PAIRS * np.exp(-worth)))
    best = np.nan_to_num(usual).max(axis=1)
    high = np.quantile(best, 0.75 if len(best) >= 40 else 0.5)
    beyond = np.clip((likeness - high) / (1 - high), 0, 1)
    return np.minimum(counted, 20 * worth) + 1.5 * worth * beyond


def _best_run(evidence: Sequence[Numbers], pairs: int) -> Numbers:
    """The greatest sum over consecutive questions, since a copy may be of one part only."""
    run, best = np.zeros(pairs), np.zeros(pairs)
    for each in evidence:
        run = np.maximum(run + each, 0)
        best = np.maximum(best, run)
    return best


def _best_notebook(evidence: Mapping[Topic, Numbers], pairs: int) -> Numbers:
    """The greatest sum over all the answers of one notebook."""
    sums: dict[str, Numbers] = defaultdict(lambda: np.zeros(pairs))
    for (question, _), each in evidence.items():
        sums[question.partition("/")[0]] += each
    return np.max([np.zeros(pairs), *sums.values()], axis=0)


def _threshold(sums: Numbers, first: Indexes, second: Indexes, size: int, margin: int) -> float:
    """The evidence that chance is unlikely to give to any pair of this class."""
    best = np.zeros(size)
    for side in (first, second):
        np.maximum.at(best, side, sums)
    # In a small class, a few who copied a part would otherwise be the typical students.
    typical = min(float(np.median(best)), 2 * float(np.quantile(best, 0.25)))
    return max(log(size**2 / 2) + margin, TIMES_TYPICAL * typical)
