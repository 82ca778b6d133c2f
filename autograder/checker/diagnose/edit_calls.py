"""Edits to calls: the function, its brackets and its arguments."""

import ast
import builtins
import itertools
from collections.abc import Iterator
from dataclasses import replace
from typing import Any

import pandas as pd

from .edit import (
    LIKELY,
    POSSIBLE,
    SURE,
    Context,
    Edit,
    Slip,
    call,
    called_name,
    item,
    name,
    parsed,
    with_keywords,
    with_two_swapped,
)
from .edit_arrays import PRODUCTS
from .edit_containers import WHOLE
from .edit_statements import GIVES_NONE
from .student_code import StudentCode, changed, parameters_of

NOT_CALLED = Slip(
    "not_called", SURE, 0.72, "`{0}` is a method, and a method runs only with `()` after its name."
)
CALLED = Slip(
    "not_a_function", SURE, 0.78, "`{0}` is a value and not a function, so it takes no `()`."
)
NO_METHODS = Slip(
    "function_has_no_methods", SURE, 0.72, "`{0}` is itself a function, so it has no `.{1}`."
)
ROUND = Slip(
    "round_brackets_for_square",
    SURE,
    0.72,
    "`{0}` uses round brackets, which call a function. Taking items needs square ones.",
)
SQUARE = Slip(
    "square_brackets_for_round",
    SURE,
    0.72,
    "`{0}` uses square brackets, which take items. Calling a function needs round ones.",
)
NO_LIST = Slip(
    "columns_not_a_list", SURE, 0.68, "several columns need a list, so two pairs of brackets."
)
NO_TIMES = Slip(
    "times_missing",
    SURE,
    0.72,
    "in `{0}` a bracket follows a value. Python does not multiply unless you write the `*`.",
)
SINGLE = Slip(
    "single_number_function",
    LIKELY,
    0.5,
    "`{0}` works on single numbers, and here it gets a whole array. NumPy has a function that "
    "works on each entry.",
)
OTHER = Slip(
    "wrong_function",
    LIKELY,
    0.62,
    "`{0}` is not the function that is needed in `{1}`.",
    is_one_way=True,
)
EXTRA = Slip(
    "extra_call",
    POSSIBLE,
    0.68,
    "`{0}` is not needed here, and it changes the result.",
    takes_away=True,
)
EXTRA_OR_WRONG = replace(
    EXTRA, says="this call of `{0}` spoils the result. Are its arguments right, and is it needed?"
)
CAST = Slip(
    "cut_to_whole_numbers",
    LIKELY,
    0.75,
    "`{0}` turns values into whole numbers, and loses their decimals.",
)
ARGUMENTS = Slip(
    "arguments_out_of_order", LIKELY, 0.65, "the arguments of `{0}` are in the wrong order."
)
NO_ARGUMENT = Slip(
    "argument_missing", LIKELY, 0.68, "the call of `{0}` lacks one of its arguments."
)
TOO_MANY = Slip(
    "extra_argument", POSSIBLE, 0.72, "the argument `{0}` does not belong in this call of `{1}`."
)
NO_TUPLE = Slip(
    "shape_not_a_tuple",
    SURE,
    0.78,
    "`{0}` takes its shape as one argument, so the two sizes need brackets of their own.",
)
ONE_ITEM = Slip(
    "items_not_a_tuple",
    SURE,
    0.72,
    "`{0}` takes one item. Values that belong together need brackets of their own.",
)
PAIR = Slip(
    "tuple_not_unpacked",
    LIKELY,
    0.65,
    "`{0}` returns several things, and here they are all used as if they were one.",
)
GAPS = Slip(
    "gap_spoils_a_statistic",
    LIKELY,
    0.55,
    "`{0}` gives NaN if any of its values is NaN. The methods of a pandas table skip the gaps.",
)
TO_AN_ARRAY = Slip(
    "array_for_a_table",
    POSSIBLE,
    0.7,
    "`.values` turns a table into a plain array, which has no column names.",
)
DIRECTION = Slip("sorted_the_wrong_way", POSSIBLE, 0.7, "look at the order that `{0}` gives.")
NO_KEY = Slip(
    "compares_the_wrong_part",
    POSSIBLE,
    0.55,
    "`{0}` compares the items themselves. Which part of each should decide? Look up `key=`.",
)
NO_LEN = Slip(
    "range_of_a_list",
    SURE,
    0.7,
    "`range` needs a number, and `{0}` is not one. How many items has it?",
)

FAMILIES = [
    ("sum", "mean"),
    ("max", "min"),
    ("maximum", "minimum", "max"),
    ("std", "var"),
    ("log", "log10", "log2"),
    ("exp", "log"),
    ("append", "extend"),
    ("zeros", "ones"),
    ("dot", "multiply"),
    ("any", "all"),
    ("floor", "ceil", "round"),
    ("argmax", "max"),
    ("lower", "upper"),
    ("remove", "pop"),
    ("index", "count"),
    ("len", "sum"),
    ("sorted", "reversed"),
    ("head", "tail"),
]
# The other way round, these are rare.
MEANT = {"max": "sum", "any": "sum", "hist": "plot", "bar": "scatter"}
FOR_GAPS = ("mean", "median", "std", "min", "max")
ENTRYWISE = {
    "max": "np.maximum",
    "min": "np.minimum",
    "round": "np.round",
    "sum": "np.sum",
    "float": "np.array",
}
DATA = ("shape", "size", "columns", "index", "iloc", "loc", "values", "random", "T")
KEPT = ("print", "len", "range", "append", "enumerate", "zip", "str", "array", "copy")


def call_edits(code: StudentCode, context: Context) -> Iterator[Edit]:
    for node in code.nodes:
        parent = code.parent(node)
        match node:
            case ast.Call():
                yield from _brackets(node, context)
                yield from _functions(node, parent, context)
                yield from _arguments(code, node, context)
                if called_name(node) in context.functions and not _is_unpacked(parent):
                    yield Edit(PAIR, node, item(node, 0), (node.func,))
            case ast.Attribute(attr="values", value=table) if context.has_arrays and not (
                isinstance(parent, ast.Call) and parent.func is node
            ):
                yield Edit(TO_AN_ARRAY, node, table)
            case ast.Attribute(ctx=ast.Load(), attr=attr) if _may_be_a_method(node, parent):
                yield Edit(NOT_CALLED, node, call(node), (f".{attr}",))
            case ast.Subscript(slice=ast.Tuple(elts=labels)) if context.error_is("KeyError"):
                yield Edit(NO_LIST, node, changed(node, slice=ast.List(labels, ast.Load())))
            case ast.Subscript(ctx=ast.Load()) if context.error_says("not subscriptable"):
                args = node.slice.elts if isinstance(node.slice, ast.Tuple) else [node.slice]
                yield Edit(SQUARE, node, call(node.value, *args), (node,))


def _brackets(node: ast.Call, context: Context) -> Iterator[Edit]:
    is_known = hasattr(builtins, getattr(node.func, "id", "")) or called_name(node) == "append"
    if isinstance(node.func, ast.Attribute) and context.error_says(
        f"'function' object has no attribute '{node.func.attr}'"
    ):
        owner = node.func.value
        if node.args:
            yield Edit(NO_METHODS, node, changed(node, func=owner), (owner, node.func.attr))
    if is_known or not context.error_says("not callable", "_call__", "No axis named"):
        return
    if not node.args:
        yield Edit(CALLED, node, node.func, (node.func,))
        return
    index = ast.Tuple(node.args, ast.Load()) if node.args[1:] else node.args[0]
    yield Edit(ROUND, node, ast.Subscript(node.func, index, ast.Load()), (node,))
    yield Edit(NO_TIMES, node, ast.BinOp(node.func, ast.Mult(), node.args[0]), (node,))


def _functions(node: Any, parent: Any, context: Context) -> Iterator[Edit]:
    called, function = called_name(node), node.func
    owner = getattr(function, "value", None)
    is_library = getattr(owner, "id", "") in ("np", "numpy", "math", "pd", "plt")
    if getattr(owner, "id", "") == "math" or (not owner and called in ENTRYWISE):
        for_arrays = name(f"np.{called}" if owner else ENTRYWISE[called])
        if context.has_arrays and not context.error_is("OverflowError"):
            yield Edit(SINGLE, node, changed(node, func=for_arrays), (function,))
    if called in FOR_GAPS and is_library and _has_gaps(context):
        yield Edit(GAPS, node, changed(node, func=name(f"np.nan{called}")), (function,))
    related = [each for family in FAMILIES if called in family for each in family]
    for other in dict.fromkeys([*related, MEANT.get(called, called)]):
        if other != called:
            new = changed(function, attr=other) if owner else name(other)
            yield Edit(OTHER, node, changed(node, func=new), (called, node))
    if called == "sort" and owner and not isinstance(parent, ast.Expr | ast.Assign | ast.Return):
        copy = changed(call("sorted", owner), keywords=node.keywords)
        yield Edit(GIVES_NONE, node, copy, (".sort()",))
    if called in KEPT or getattr(owner, "id", "") in ("plt", "ax"):
        return
    inner = node.args[0] if node.args and (not owner or is_library) else owner
    if inner and not (is_library and inner is owner):
        casts = called == "int" or (called == "astype" and "int" in ast.unparse(node.args))
        # Before an `axis` is tried, which can also make a sum change nothing.
        extra = replace(EXTRA, rank=LIKELY) if called in ("sum", "mean") else EXTRA
        if node.keywords or any(each is not inner for each in node.args):
            extra = replace(EXTRA_OR_WRONG, rank=extra.rank)
        yield Edit(CAST if casts and context.has_decimals else extra, node, inner, (called,))


def _has_gaps(context: Context) -> bool:
    tables = (each for each in context.samples[0][0] if isinstance(each, pd.DataFrame))
    return any(each.isna().to_numpy().any() for each in tables)


def _arguments(code: StudentCode, node: ast.Call, context: Context) -> Iterator[Edit]:
    args, called = node.args, called_name(node)
    if called in ("print", "range"):
        if called == "range" and args and context.error_says("cannot be interpreted"):
            yield Edit(NO_LEN, args[-1], call("len", args[-1]), (args[-1],))
        return
    for swapped in with_two_swapped(args) if called not in PRODUCTS else ():
        if called != "where" or swapped[0] is args[0]:  # a constant is no condition
            yield Edit(ARGUMENTS, node, changed(node, args=swapped), (called,))
    for value in (*args, *(each.value for each in node.keywords)):
        if isinstance(value, ast.Tuple) and len(value.elts) == 2:
            yield Edit(ARGUMENTS, value, changed(value, elts=value.elts[::-1]), (value,))
    for each in args if context.error_says("values to unpack") else ():
        yield Edit(replace(WHOLE, rank=LIKELY, credit=0.65), each, item(each, 0), (each,))
    if context.error_says("data type", "positional argument") and len(args) == 2:
        yield Edit(NO_TUPLE, node, changed(node, args=[ast.Tuple(args, ast.Load())]), (node.func,))
    if context.error_says("takes exactly one argument") and len(args) > 1:
        yield Edit(ONE_ITEM, node, changed(node, args=[ast.Tuple(args, ast.Load())]), (called,))
    if context.error_says("required positional"):
        for parameter, place in itertools.product(
            parameters_of(code.scope(node)), range(len(args) + 1)
        ):
            longer = [*args[:place], name(parameter), *args[place:]]
            yield Edit(NO_ARGUMENT, node, changed(node, args=longer[:]), (called,))
    is_optional = called in ("split", "strip", "pop", "round", "enumerate")
    for place in range(len(args)) if is_optional or context.error_says("were given") else ():
        shorter = args[:place] + args[place + 1 :]
        yield Edit(TOO_MANY, node, changed(node, args=shorter), (args[place], called))
    for keyword in node.keywords:
        rest = [each for each in node.keywords if each is not keyword]
        slip = CAST if keyword.arg == "dtype" and "int" in ast.unparse(keyword) else TOO_MANY
        slip = DIRECTION if keyword.arg == "reverse" else slip
        yield Edit(
            slip,
            node,
            changed(node, keywords=rest),
            (keyword if slip is not DIRECTION else called, called),
        )
    if called in ("sort", "sorted") and all(each.arg != "reverse" for each in node.keywords):
        yield Edit(DIRECTION, node, with_keywords(node, reverse=True), (called,))
    if called in ("sort", "sorted", "max", "min") and not context.has_arrays:
        yield from _keys(node)


def _keys(node: ast.Call) -> Iterator[Edit]:
    if any(each.arg == "key" for each in node.keywords) or node.args[1:]:
        return
    lookups = [
        f"({ast.unparse(each)}).{method}" for each in node.args for method in ("get", "count")
    ]
    for text in ("lambda item: item[1]", "len", *lookups):
        keyword = ast.keyword("key", parsed(text, node))
        yield Edit(
            NO_KEY, node, changed(node, keywords=[*node.keywords, keyword]), (called_name(node),)
        )


def _may_be_a_method(node: ast.Attribute, parent: Any) -> bool:
    is_called = isinstance(parent, ast.Call) and parent.func is node
    is_library = getattr(node.value, "id", "") in ("np", "math")
    return not (is_called or node.attr in DATA or is_library)


def _is_unpacked(parent: Any) -> bool:
    if isinstance(parent, ast.Assign):
        return isinstance(parent.targets[0], ast.Tuple)
    return isinstance(parent, ast.Subscript)
