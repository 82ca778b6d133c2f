"""Primer 1: shapes, broadcasting and the matrix product."""

from collections.abc import Iterator
from typing import Any

import numpy as np

from autograder.declare import Array, Case, Exercise, Rng

SALES = np.array([[6, 3, 1], [8, 4, 8]])

column = Exercise(
    "as_column",
    hints=[
        "A column has as many rows as there are values, and one entry in each row.",
        "The new shape is (n, 1), and `len` tells you n.",
        "`return values.reshape(____, 1)`",
    ],
    explanation=(
        "`len(values)` makes it work for any length. You will also see `reshape(-1, 1)`, where -1 "
        "asks NumPy to work that size out."
    ),
)


@column.cases
def _(rng: Rng, hidden: bool) -> Iterator[Case]:
    if not hidden:
        yield Case("the three prices", np.array([3, 2, 4]))
    values = rng.uniform(1, 9, 7) if hidden else rng.permutation(np.linspace(-9.5, 9.5, 8))
    yield Case("a longer array", values.round(2))


@column.right
def size_worked_out(values: Array) -> Array:
    return np.reshape(values, (-1, 1))


@column.right
def nested_lists(values: Array) -> Array:
    return np.array([[value] for value in values])


@column.mistake(
    "the result is still flat. `.T` does nothing to a flat array, and `reshape` gives back a new "
    "array.\nAre you returning what `reshape` gives you?",
    credit=0,
)
def still_flat(values: Array) -> Array:
    return values.T


@column.mistake("that is a row, of shape (1, n). In a shape, which comes first: rows or columns?")
def a_row(values: Array) -> Array:
    return values.reshape(1, -1)


@column.mistake(
    "the new shape does not have room for exactly these values. Did you type a size in?\n"
    "Ask `values` how long it is.",
    credit=0.5,
    sign="cannot reshape array",
)
def size_typed_in(values: Array) -> Array:
    return values.reshape(3, 1)


@column.mistake(
    "`n` is only our name for the length, so Python does not know it. Ask `values` how long it is.",
    credit=0.5,
    sign="NameError: name 'n' is not defined",
)
def bare_n(values: Array) -> Any:
    return values.reshape(n, 1)  # type: ignore[name-defined]  # noqa: F821


shares = Exercise(
    "daily_shares",
    hints=[
        "First find each day's total. Then one division does the rest, by broadcasting.",
        "The totals must be a column, of shape (days, 1), to be repeated across the items.",
        "`totals = sales.sum(axis=____, keepdims=____)`, and then divide.",
    ],
    explanation=(
        "`axis=1` adds across the items. `keepdims=True` leaves the totals as a column, so each "
        "lines up with its own row. Without it they would line up with the columns: an error if "
        "you are lucky, and wrong numbers if the table happens to be square."
    ),
)


@shares.cases
def _(rng: Rng, hidden: bool) -> Iterator[Case]:
    if not hidden:
        yield Case("the café's two days", SALES)
    yield Case("more days than items", rng.integers(1, 40, (7, 5) if hidden else (4, 2)))
    if not hidden:
        sales = rng.uniform(1, 40, (8, 6)).round(1)
        sales[0] = [60, 0.25, 0.5, 0.25, 0, 1]
        yield Case("a larger table, with fractions", sales)


@shares.right
def row_by_row(sales: Array) -> Any:
    return [row / sum(row) for row in sales]


@shares.right
def turned_and_back(sales: Array) -> Array:
    return (sales.T / sales.sum(axis=1)).T


@shares.mistake(
    "each column adds up to 1, but each row should.\nWhich axis must disappear to leave one total "
    "for each day?"
)
def wrong_axis(sales: Array) -> Array:
    return sales / sales.sum(axis=0)


@shares.mistake("you divided by the total of the whole table. Give `sum` an axis.")
def grand_total(sales: Array) -> Array:
    return sales / sales.sum()


@shares.mistake("you divided by each day's mean. A share is a part of the day's total.", 0.6)
def by_the_mean(sales: Array) -> Array:
    return sales / sales.mean(axis=1, keepdims=True)


@shares.mistake(
    "the totals are flat, so NumPy lines them up with the columns, not the rows.\n"
    "How do you keep them as a column?",
    credit=0.5,
    sign=r"broadcast together with shapes \((\d+),\d+\) \(\1,\)",
)
def flat_totals(sales: Array) -> Array:
    return sales / sales.sum(axis=1)


used = Exercise(
    "ingredients_used",
    hints=[
        "You multiply in pairs and add up over the items. That is a matrix product.",
        "(days, items) needs (items, ingredients) on its right. `recipes` is the other way round.",
        "`return sales @ ____`, with `recipes` turned so that its rows are the items.",
    ],
    explanation=(
        "The size that is added up, the items, must be on the inside of the product. Transposing "
        "`recipes` puts it there. Writing the shapes down first settles most questions of order "
        "and transposes, in backpropagation too."
    ),
)


@used.cases
def _(rng: Rng, hidden: bool) -> Iterator[Case]:
    if not hidden:
        yield Case("the café's milk", SALES, np.array([[2, 1, 3]]))
    days, items, ingredients = (7, 4, 6) if hidden else (4, 3, 2)
    recipes = rng.uniform(0.5, 5, (ingredients, items)).round(1)
    yield Case("several ingredients", rng.integers(1, 20, (days, items)), recipes)
    if not hidden:
        sales = np.linspace(0, 30, 40).reshape(8, 5).round(1)
        recipes = np.linspace(0, 8, 35).reshape(7, 5).round(1)
        yield Case(
            "larger tables, with fractions", rng.permutation(sales), rng.permutation(recipes)
        )


@used.right
def other_order(sales: Array, recipes: Array) -> Array:
    return np.dot(recipes, sales.T).T


@used.right
def with_loops(sales: Array, recipes: Array) -> Any:
    return [[sum(day * recipe) for recipe in recipes] for day in sales]


@used.mistake(
    "the inner sizes of your product do not match.\n"
    "Write both shapes down. Which array must be turned, so that the items meet in the middle?",
    sign="mismatch in its core dimension|not aligned",
)
def not_transposed(sales: Array, recipes: Array) -> Array:
    return sales @ recipes


@used.mistake(
    "an entry-by-entry operation, such as `*`, cannot fit these shapes together.\n"
    "Which operator multiplies in pairs and then adds?",
    sign="could not be broadcast",
)
def entry_by_entry(sales: Array, recipes: Array) -> Array:
    return sales * recipes


@used.mistake(
    "the numbers are right, but the rows are ingredients, and they should be days.\n"
    "A product takes its rows from the array on its left.",
    credit=0.7,
)
def on_its_side(sales: Array, recipes: Array) -> Array:
    return recipes @ sales.T
