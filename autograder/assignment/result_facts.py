"""What the default rule must know of a solution's results: their labels, order and scale."""

import ast
from collections.abc import Callable, Iterator, Sequence
from typing import Any

import numpy as np
import pandas as pd

from autograder.assignment.result_order import (
    LONGEST_LIST,
    Orders,
    is_unordered,
    results_in,
    steady_keys,
    tables_in,
)
from autograder.checker.diagnose.structure import ValuePath, as_array
from autograder.checker.labels import (
    ANY_ORDER,
    LABELS,
    ONE_COLUMN,
    Labelled,
    SeriesOrFrame,
    as_table,
)
from autograder.checker.probe import Outcome
from autograder.checker.serialization import Observations, deserialize, serialize

SUMMARIES = {"size", "count", "sum", "mean", "median", "min", "max", "std", "var", "agg"}
SUMMARIES |= {"nunique", "first", "last", "quantile", "prod"}
SMALL, NUDGE, NUDGES = 1e-4, 1e-9, 4


def label_facts(value: Any, name: str, source: str, orders: Orders) -> dict[str, Any]:
    """Labels mean something unless they are row numbers: integers that nothing named or made."""
    if is_unordered(value, source):
        return {"labelled": [ANY_ORDER]}
    tables = list(tables_in(value))
    if not tables:
        return {}
    nodes = list(ast.walk(ast.parse(source)))
    is_made = any(_makes_labels(each, nodes) for each in results_in(nodes, name))
    labelled: list[Labelled] = []
    for path, table in tables:
        steady = steady_keys([as_table(table)]) if orders.get(path) else []
        order = [key for key in steady if key in orders[path]]
        order = [LABELS] if orders.get(path) == [LABELS] else order
        if isinstance(table, dict):
            labelled += [(path, order, [])] if order else []
        elif is_made or any(table.index.names) or table.index.dtype.kind not in "iu":
            labelled.append((path, order, _groups(table, nodes)))
    return {"labelled": labelled} if labelled else {}


def has_free_columns(value: Any, args: Sequence[Any]) -> bool:
    """The order of a table's columns counts only where it differs from that of a given table."""
    tables, given = (
        [list(each) for _, each in tables_in(part) if isinstance(each, pd.DataFrame)]
        for part in (value, args)
    )
    is_moved = any(ours != theirs and {*ours} == {*theirs} for ours in tables for theirs in given)
    return bool(tables) and not is_moved


def keys_are_data(values: Sequence[Any], calls: Sequence[Sequence[Any]]) -> bool:
    """Then a further key is a mistake. In a record or a set of arrays, it does no harm."""

    def dictionaries(value: Any) -> list[dict[Any, Any]]:
        items: Any = value.values() if isinstance(value, Observations) else [value]
        items = value if isinstance(value, list | tuple) else items
        return [each for each in items if type(each) is dict]

    found = [each for value in values for each in dictionaries(value)]
    if any(isinstance(leaf, np.ndarray) for _, leaf in _parts(found[:LONGEST_LIST])):
        return False
    is_given = any(isinstance(arg, dict) for args in calls for arg in args)
    return bool(found) and (is_given or len({frozenset(each) for each in found}) > 1)


def plots_without_x(source: str) -> bool:
    """As in `plt.plot(costs, "o-")`, where matplotlib numbers the points."""

    def count_of_data(call: ast.Call) -> int:
        data = [each for each in call.args if not isinstance(each, ast.Constant)]
        return len(data) + any(isinstance(each, ast.Starred) for each in data)

    calls = [node for node in ast.walk(ast.parse(source)) if isinstance(node, ast.Call)]
    plots = [call for call in calls if getattr(call.func, "attr", "") in ("plot", "semilogy")]
    return {*map(count_of_data, plots)} == {1}


def small_scales(
    calls: Sequence[list[Any]], values: Sequence[Any], run: Callable[[list[Any]], dict[str, Any]]
) -> list[tuple[ValuePath, float]]:
    """The size of each part that is small in every case, and is no rounding residue.

    A true value hardly moves when the arguments are nudged, and a residue changes altogether.
    """
    sizes = [_sizes(value) for value in values]
    largest = {path: max(each.get(path, 0) for each in sizes) for own in sizes for path in own}
    small = {path: size for path, size in largest.items() if 0 < size < SMALL}
    rng = np.random.default_rng(0)
    for args, before in list(zip(calls, sizes, strict=True)) * NUDGES:
        if not small:
            break
        for kinds in ("fiu", "f"):  # an integer may be a count, which cannot be nudged
            nudged = serialize(_nudged(deserialize(args), kinds, rng))
            outcome = Outcome.deserialized(run(nudged))
            if not outcome.crash:
                break
        after = _sizes(outcome.value)
        small = {
            path: size
            for path, size in small.items()
            if abs(after.get(path, 0) - before.get(path, 0)) <= 1e-4 * before.get(path, 0)
        }
    return list(small.items())


def _parts(value: Any, path: ValuePath = ()) -> Iterator[tuple[ValuePath, Any]]:
    if isinstance(value, dict):
        for key, each in value.items():
            yield from _parts(each, (*path, key))
    elif isinstance(value, list | tuple) and len(value) <= LONGEST_LIST:
        for place, each in enumerate(value):
            yield from _parts(each, (*path, place))
    else:
        yield path, value


def _sizes(value: Any) -> dict[ValuePath, float]:
    arrays: dict[ValuePath, np.ndarray | None] = {}
    for path, part in _parts(value):
        if isinstance(part, pd.DataFrame):
            arrays |= {(*path, name): as_array(column) for name, column in part.items()}
        else:
            arrays[path] = as_array(part)
    return {
        path: float(np.abs(array[np.isfinite(array)]).max(initial=0))
        for path, array in arrays.items()
        if array is not None
    }


def _nudged(value: Any, kinds: str, rng: np.random.Generator) -> Any:
    if isinstance(value, dict):
        return {key: _nudged(each, kinds, rng) for key, each in value.items()}
    if isinstance(value, list | tuple):
        return type(value)(_nudged(each, kinds, rng) for each in value)
    if isinstance(value, pd.DataFrame):
        return value.apply(lambda column: _nudged(column, kinds, rng))
    is_number = isinstance(value, int | float | np.ndarray | pd.Series)
    if is_number and np.asarray(value).dtype.kind in kinds:
        return value * (1 + NUDGE * rng.normal(size=np.shape(value)))
    return value


def _groups(table: SeriesOrFrame, nodes: list[ast.AST]) -> list[str]:
    """The columns that became its labels by grouping, unless the solution sets an index itself."""
    words = {getattr(node, "attr", None) or getattr(node, "arg", None) for node in nodes}
    is_grouped = words & {"groupby", "pivot_table", "value_counts"}
    if not is_grouped or words & {"set_index", "as_index"}:
        return []
    names = [name for name in table.index.names if isinstance(name, str)]
    if len(names) < table.index.nlevels:
        return []
    if table.ndim == 1:
        return [] if "squeeze" in words else [*names, ONE_COLUMN]
    return [] if any(name in table for name in names) else names


def _makes_labels(node: Any, nodes: list[ast.AST], then: str = "") -> bool:
    """Follow a chain of methods back from its end. `then` is the method called on `node`."""
    match node:
        case ast.Call(func=ast.Attribute(attr=method) | ast.Name(id=method)):
            keywords = {each.arg for each in node.keywords}
            if method == "reset_index" or keywords & {"as_index", "ignore_index"}:
                return False
            if method == "groupby":
                return then in SUMMARIES
            if method in ("Series", "DataFrame"):
                is_dictionary = any(isinstance(x, ast.Dict | ast.DictComp) for x in node.args)
                is_given = "index" in keywords or len(node.args) > 1
                return is_given or (method == "Series" and is_dictionary)
            inner = getattr(node.func, "value", None)
            return method in ("value_counts", "set_axis") or _makes_labels(inner, nodes, method)
        case ast.Attribute(value=inner) | ast.Subscript(value=inner) | ast.BinOp(left=inner):
            return _makes_labels(inner, nodes, then)
        case ast.Name(id=name):
            for each in reversed(nodes):
                if isinstance(each, ast.Assign) and ast.unparse(each.targets[0]) == name:
                    return _makes_labels(each.value, [n for n in nodes if n is not each], then)
    return False
