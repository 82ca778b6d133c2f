"""The three-way merge of masters and of other files, without a course folder."""

import json
import random

import pytest

from autograder.authoring.upgrade.affected import is_affected
from autograder.authoring.upgrade.merge_files import merge_files
from autograder.authoring.upgrade.merge_masters import merge_masters


def cell(text, **nbgrader):
    """`a` has the id and the text a. `a=new` has another text."""
    name, _, source = text.partition("=")
    metadata = {"nbgrader": {"grade_id": name, **nbgrader}}
    made = {"id": name, "cell_type": "code", "source": source or name, "metadata": metadata}
    return made | {"outputs": [], "execution_count": None}


def notebook(*cells):
    return {"cells": [*cells], "metadata": {}, "nbformat": 4, "nbformat_minor": 5}


def masters(text):
    """From `a b | two: c`: the notebook `one` with cells a and b, and `two` with c."""
    parts = (part.rpartition(":") for part in text.split("|"))
    return {name.strip() or "one": notebook(*map(cell, cells.split())) for name, _, cells in parts}


def merged_cell(base, own, kit):
    merged, conflicts = merge_masters(*({"one": notebook(each)} for each in (base, own, kit)))
    return merged["one"]["cells"][0], conflicts


@pytest.mark.parametrize(
    ("base", "own", "kit", "wanted", "conflicts"),
    [
        ("a b", "a=mine b", "a b=new", "a=mine b=new", ""),
        ("a b", "a=mine b", "a=new b", "a=mine b", "a"),
        ("a b", "a=same b", "a=same b", "a=same b", ""),
        ("a b", "x a y b", "a n b m", "x a y n b m", ""),
        ("a b c", "a c", "a b c=new", "a c=new", ""),
        ("a b c", "a c", "a b=new c", "a c", "b"),
        ("a b c", "a b x c", "a c", "a x c", ""),
        ("a b c", "a b=mine c", "a c", "a b=mine c", "b"),
        ("a b c d", "a c d b", "a b=new c d", "a c d b=new", ""),
        ("a b c d", "a c d b", "a b n c d", "a c d b n", ""),
        ("a b c d", "a b=mine x c d", "a c d b", "a c d b=mine x", ""),
        ("a b c d", "a d", "a b n c d m", "a d m", "n"),
        ("a", "a n=mine", "a n=new", "a n=mine", "n"),
        ("a b", "mine: a=mine b", "a b=new n", "mine: a=mine b=new n", ""),
        ("a b", "a=mine b", "new: a b=new", "new: a=mine b=new", ""),
        ("a b", "mine: a b", "new: a b=new", "mine: a b=new", ""),
        ("a b | two: c", "a | two: c b", "a b=new | two: c", "a | two: c b=new", ""),
        ("a b | two: c", "a b=mine | two: c", "a | two: b c", "a | two: b=mine c", ""),
        ("a b | two: c", "a b", "a b | two: c=new n", "a b", ""),
        ("a b | two: c", "a b", "a | two: c b=new", "a b=new", ""),
        ("a | two: b c", "a | two: b=mine c", "a b c", "a b=mine c", ""),
        ("a | two: b c", "a | two: b=mine c", "a", "a | two: b=mine", "b"),
        ("t a | two: t b", "t a | two: b", "t=new a | two: t b", "t=new a | two: b", ""),
        ("a", "a | own: x", "a | new: n", "a | own: x | new: n", ""),
        ("a", "a | two: x", "a | two: n", "a | two: x", "two"),
    ],
)
def test_the_instructors_edits_and_the_kits_both_arrive(base, own, kit, wanted, conflicts):
    merged, found = merge_masters(masters(base), masters(own), masters(kit))
    assert merged == masters(wanted)
    assert [each.cell or each.path for each in found] == conflicts.split()


def test_edits_to_different_lines_of_a_cell_are_joined():
    result, conflicts = merged_cell(cell("a=1\n2\n3"), cell("a=mine\n2\n3"), cell("a=1\n2\nnew"))
    assert (result["source"], conflicts) == ("mine\n2\nnew", [])


def test_changed_points_are_kept_with_the_kits_new_text():
    result, conflicts = merged_cell(
        cell("a", points=1), cell("a", points=5), cell("a=new", points=1)
    )
    assert (result, conflicts) == (cell("a=new", points=5), [])


def test_points_that_both_changed_are_a_conflict():
    result, [conflict] = merged_cell(*(cell("a", points=points) for points in (1, 5, 2)))
    assert result == cell("a", points=5) and "`points` to 5" in conflict.problem


def test_running_a_cell_is_no_edit_and_its_old_output_goes():
    ran = cell("a") | {"outputs": [{"output_type": "stream"}], "execution_count": 3}
    assert merged_cell(cell("a"), ran, cell("a=new")) == (cell("a=new"), [])


def test_a_cell_that_was_cut_and_pasted_is_the_same_cell():
    result, _ = merged_cell(cell("a"), cell("a") | {"id": "pasted"}, cell("a=new"))
    assert (result["id"], result["source"]) == ("pasted", "new")


def test_new_code_that_calls_a_removed_exercise_is_left_out():
    exercise, use = cell("f=def f():\n    pass"), cell("n=f()")
    base, kit = notebook(exercise, cell("a")), notebook(exercise, cell("a=f()"), use)
    merged, conflicts = merge_masters({"one": base}, masters("a"), {"one": kit})
    assert merged == masters("a") and {each.cell for each in conflicts} == {"a", "n"}


def changed(notebooks, rng, who):
    cells = {name: [*each["cells"]] for name, each in notebooks.items()}
    for turn in range(5):
        one, other = (cells[rng.choice(["one", "two"])] for _ in range(2))
        place = rng.randrange(len(one))
        match rng.choice(["edit", "add", "delete", "move"]):
            case "edit":
                one[place] = one[place] | {"source": f"{who}{turn}"}
            case "add":
                one.insert(place, cell(f"{who}{turn}"))
            case "delete":
                del one[place]
            case "move":
                taken = one.pop(place)
                other.insert(rng.randrange(len(other)), taken)
    return {name: notebook(*each) for name, each in cells.items()}


def test_no_random_edit_is_lost_repeated_or_undone():
    base = masters("a b c d e f g h | two: i j k l m n o p")
    for seed in range(200):
        rng = random.Random(seed)
        own, kit = changed(base, rng, "mine"), changed(base, rng, "kit")
        merged, _ = merge_masters(base, own, kit)
        was, mine, now = (
            [(c["id"], c["source"]) for each in side.values() for c in each["cells"]]
            for side in (base, own, merged)
        )
        assert len(dict(now)) == len(now), seed
        assert set(mine) - set(was) <= set(now), seed
        assert not (dict(was).keys() - dict(mine).keys()) & dict(now).keys(), seed
        assert merge_masters(base, own, base) == (own, []), seed
        assert merge_masters(base, base, kit) == (kit, []), seed


@pytest.mark.parametrize(
    ("own", "kit", "wanted", "is_conflict"),
    [
        (b"mine\n2\n3\n", b"1\n2\nnew\n", b"mine\n2\nnew\n", False),
        (b"mine\n2\n3\n", b"new\n2\nnew\n", b"mine\n2\nnew\n", True),
        (b"\xef\xbb\xbf1\r\n2\r\n3\r\n", b"new\n", b"new\n", False),
        (b"1\r2\r3", b"1\n2\n3\nnew\n", b"1\n2\n3\nnew\n", False),
        (b"caf\xe9\n2\n3\n", b"1\n2\nnew\n", b"caf\xe9\n2\nnew\n", False),
        (b"1\n2\n3\n", None, None, False),
        (b"mine\n", None, b"mine\n", True),
        (None, b"1\n2\n3\n", None, False),
        (None, b"new\n", None, True),
    ],
)
def test_a_text_file(own, kit, wanted, is_conflict):
    sides = ({} if data is None else {"suites/a/b.py": data} for data in (b"1\n2\n3\n", own, kit))
    merged = merge_files(*sides)
    assert (merged.files.get("suites/a/b.py"), bool(merged.conflicts)) == (wanted, is_conflict)


def test_two_changed_tables_are_never_mixed():
    merged = merge_files(*({"data/a.csv": d} for d in (b"1\n2\n3", b"0\n2\n3", b"1\n2\n9")))
    assert merged.files == {"data/a.csv": b"0\n2\n3"} and merged.conflicts


def test_an_edit_follows_its_text_into_another_module():
    base = {"suites/a/old.py": b"1\n2\n3\n", "suites/a/main.py": b"x\n"}
    own = base | {"suites/a/old.py": b"1\nmine\n3\n"}
    merged = merge_files(base, own, {"suites/a/main.py": b"x\n1\n2\n3\n"})
    assert (merged.files, merged.conflicts) == ({"suites/a/main.py": b"x\n1\nmine\n3\n"}, [])


@pytest.mark.parametrize(
    ("edited", "affected"), [("one", "a"), ("helper", "a"), ("two", "b"), ("loose", "ab")]
)
def test_an_edit_to_a_suite_is_audited_where_it_can_matter(edited, affected):
    modules = {"one": b"from .helper import x\nExercise('a')", "two": b'Exercise(\n"b")'}
    known = {
        f"suites/s/{name}.py": modules.get(name, b"") for name in [*modules, "helper", "loose"]
    }
    files = known | {f"suites/s/{edited}.py": known[f"suites/s/{edited}.py"] + b" "}
    assert [name for name in "ab" if is_affected(name, files, known)] == [*affected]


def test_a_notebook_that_does_not_change_keeps_its_bytes():
    base = {"source/a/b.ipynb": json.dumps(notebook(cell("a"))).encode()}
    own = {"source/a/b.ipynb": json.dumps(notebook(cell("a=mine")), indent=4).encode()}
    assert merge_files(base, own, base).files == own
