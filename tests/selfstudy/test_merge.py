"""Carrying a learner's cells into a newer text of the course."""

import random

import pytest

from autograder.selfstudy.merge import carry_over, stamped


@pytest.mark.parametrize("seed", range(5))
def test_no_run_of_updates_loses_or_repeats_what_a_learner_wrote(seed):
    rng, written = random.Random(seed), set()

    def new_cell(source):
        metadata = rng.choice([{}, {"nbgrader": {"solution": True}}])
        return {"id": source, "cell_type": "code", "source": source, "metadata": metadata}

    def edition():
        return {n: stamped({"metadata": {}, "cells": [*masters[n]]}, n) for n in masters}

    masters = {name: [new_cell(f"{name}{n}") for n in range(12)] for name in "ab"}
    mine = edition()
    for turn in range(10):
        cells, typed = mine[rng.choice("ab")]["cells"], f"mine {turn}"
        place = rng.randrange(len(cells))
        written = written - {cells[place]["source"]} | {typed, f"added {turn}"}
        cells[place] = cells[place] | {"source": typed}
        cells.insert(rng.randrange(len(cells)), new_cell(f"added {turn}"))

        one, other = masters[rng.choice("ab")], masters[rng.choice("ab")]
        taken = one.pop(rng.randrange(len(one)))
        changed = rng.choice([taken, taken | {"source": f"new {turn}"}, new_cell(f"new{turn}")])
        other.insert(rng.randrange(len(other)), changed)
        mine = carry_over(mine, edition())

        texts = [each["source"] for notebook in mine.values() for each in notebook["cells"]]
        assert all(texts.count(source) == 1 for source in written)
        for name, notebook in mine.items():
            ids = [each["id"] for each in notebook["cells"]]
            assert len(ids) == len(set(ids))
            assert set(ids) >= {each["id"] for each in masters[name]}
