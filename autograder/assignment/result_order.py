"""Whether the order of a table or a dictionary counts: the code sorts, and the results show it."""

import ast
from collections import defaultdict
from collections.abc import Iterator, Sequence
from typing import Any, Literal, get_args

import pandas as pd

from autograder.checker.diagnose.structure import ValuePath
from autograder.checker.labels import LABELS, SeriesOrFrame, as_table, columns
from autograder.checker.serialization import Observations

SORTS = {"sort_values", "sort_index", "nlargest", "nsmallest", "sorted", "sort", "argsort"}
SORTS |= {"most_common", "ascending"}
WRAPPERS = {"dict", "OrderedDict", "Series", "DataFrame", "list", "reversed", "zip", "enumerate"}
KEEP_ORDER = WRAPPERS | {"head", "tail", "drop", "dropna", "set_index", "rename", "copy", "round"}
KEEP_ORDER |= {"assign", "astype", "to_dict", "to_frame", "items", "query", "drop_duplicates"}
REGROUPS = {"groupby", "value_counts", "merge", "melt", "stack", "pivot_table"}
LONGEST_LIST = 20  # a longer list is one value, and is not searched for tables
Orders = dict[ValuePath, list[str]]
LastStep = Literal["sorts", "sorts, and goes on", "sets its own order", "unknown"]


def orders_of(values: Sequence[Any], name: str, source: str) -> Orders:
    """For each table in the results, the columns that rise in every case, or fall in every case."""
    nodes = list(ast.walk(ast.parse(source)))
    if not SORTS & _words(nodes):
        return {}
    results = results_in(nodes, name)
    found: dict[ValuePath, list[Any]] = defaultdict(list)
    for value in values:
        for path, part in tables_in(value):
            found[path].append(part)
    orders = {}
    for path, parts in found.items():
        step = _of_any([_last_step(each, nodes, len(path)) for each in results])
        if step == "sets its own order" or (step == "unknown" and isinstance(parts[0], dict)):
            continue
        keys = steady_keys([as_table(each) for each in parts])
        by_values = [key for key in keys if key != LABELS]  # so that ties may come in any order
        orders[path] = by_values or (keys if step in ("sorts", "sorts, and goes on") else [])
        if step == "sorts" and (not keys or any(map(_sorts_by_several, nodes))):
            orders[path] = [LABELS]  # the result does not show what it is sorted by
    return orders


def is_unordered(value: Any, source: str) -> bool:
    """Whether the result is a list made from a set, or rows in an order that pandas chose."""
    nodes = list(ast.walk(ast.parse(source)))
    words = _words(nodes)
    if words & SORTS:
        return False
    if isinstance(value, pd.DataFrame):
        is_numbered = value.index.equals(pd.RangeIndex(len(value))) and not value.index.name
        return is_numbered and value.shape[1] > 1 and bool(words & REGROUPS)
    loops = [node.iter for node in nodes if isinstance(node, ast.For | ast.comprehension)]
    calls = [node for node in nodes if isinstance(node, ast.Call) and node.args]
    loops += [call.args[0] for call in calls if ast.unparse(call.func) == "list"]
    return isinstance(value, list) and any(_is_set(each, nodes) for each in loops)


def results_in(nodes: list[ast.AST], name: str) -> list[ast.expr | None]:
    """What a function returns, and the variable of that name."""
    return [node.value for node in nodes if isinstance(node, ast.Return)] + [ast.Name(name)]


def _words(nodes: list[ast.AST]) -> set[str]:
    return {getattr(node, field, "") for node in nodes for field in ("attr", "id", "arg")}


def _is_set(node: ast.AST | None, nodes: list[ast.AST]) -> bool:
    match node:
        case ast.Set() | ast.SetComp() | ast.Call(func=ast.Name(id="set" | "frozenset")):
            return True
        case ast.BinOp(left=inner) | ast.Call(func=ast.Attribute(value=inner)):
            return _is_set(inner, nodes)
        case ast.Name(id=name):
            setters = [each for each in nodes if isinstance(each, ast.Assign)]
            return any(_is_set(_origin(n, name), [*{*setters} - {n}]) for n in setters)
    return False


def steady_keys(tables: Sequence[SeriesOrFrame]) -> list[str]:
    """The keys of `columns` that vary, and run in the same direction in every table."""
    found: dict[str, list[Any]] = defaultdict(list)
    for table in tables:
        for key, each in columns(table).items():
            found[key].append(table.index if key == LABELS else pd.Series(each).dropna())
    return [
        key
        for key, runs in found.items()
        if any(len(set(map(str, each))) > 1 for each in runs)
        and (
            all(each.is_monotonic_increasing for each in runs)
            or all(each.is_monotonic_decreasing for each in runs)
        )
    ]


def tables_in(value: Any, path: ValuePath = ()) -> Iterator[tuple[ValuePath, Any]]:
    """Each Series, table and dictionary of single values that is not empty."""
    if isinstance(as_table(value), SeriesOrFrame) and not isinstance(value, Observations):
        if len(value):
            yield path, value
    elif isinstance(value, dict):
        for key, each in value.items():
            yield from tables_in(each, (*path, key))
    elif isinstance(value, list | tuple) and len(value) <= LONGEST_LIST:
        for place, each in enumerate(value):
            yield from tables_in(each, (*path, place))


def _of_any(steps: list[LastStep]) -> LastStep:
    return min(steps, key=get_args(LastStep).index, default="unknown")


def _sorts_by_several(node: ast.AST) -> bool:
    match node:
        case ast.Call(func=ast.Attribute(attr="sort_values" | "nlargest" | "nsmallest")):
            given = [*node.args, *(each.value for each in node.keywords)]
            return any(isinstance(each, ast.List) and len(each.elts) > 1 for each in given)
    return False


def _last_step(node: Any, nodes: list[ast.AST], depth: int) -> LastStep:
    """Follow a result back to what gave it its order. The table is `depth` containers deep."""
    match node:
        case ast.Call(func=ast.Attribute(attr=method) | ast.Name(id=method)):
            if method in SORTS or any(each.arg == "ascending" for each in node.keywords):
                return "sorts"
            if method == "groupby":
                return "sets its own order"
            is_wrapper = method in WRAPPERS and node.args
            inner = node.args[0] if is_wrapper else getattr(node.func, "value", None)
            step = _last_step(inner, nodes, depth)
            return "sorts, and goes on" if step == "sorts" and method not in KEEP_ORDER else step
        case ast.Dict(values=items) | ast.Tuple(elts=items) | ast.List(elts=items) if depth:
            steps = [_last_step(each, nodes, depth - 1) for each in items]
            return "sorts, and goes on" if _of_any(steps).startswith("sorts") else "unknown"
        case ast.Dict(keys=[_, *_]):
            return "sets its own order"
        case ast.DictComp() | ast.ListComp() | ast.GeneratorExp():
            return _last_step(node.generators[0].iter, nodes, depth)
        case ast.Attribute(value=inner) | ast.Subscript(value=inner) | ast.BinOp(left=inner):
            return _last_step(inner, nodes, depth)
        case ast.Name(id=name):
            setters = [each for each in nodes if _origin(each, name)]
            if setters:
                last = max(setters, key=lambda each: getattr(each, "lineno", 0))
                return _last_step(_origin(last, name), [n for n in nodes if n is not last], depth)
    return "unknown"


def _origin(node: ast.AST, name: str) -> ast.expr | None:
    """What this statement sets a variable to, sorts it by, or fills it from."""
    match node:
        case ast.Assign(targets=[ast.Name(id=target)]) if target == name:
            return node.value
        case ast.Expr(value=ast.Call(func=ast.Attribute(ast.Name(id=target), method))):
            return node.value if target == name and method in SORTS else None
        case ast.For():
            stores = (each for each in ast.walk(node) if isinstance(each, ast.Subscript))
            filled = {ast.unparse(each.value) for each in stores if isinstance(each.ctx, ast.Store)}
            return node.iter if name in filled else None
    return None
