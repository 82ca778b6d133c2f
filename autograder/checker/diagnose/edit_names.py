"""Edits to names and to text: a typing slip, the wrong variable, a key, a missing import."""

import ast
import builtins
import difflib
import re
from collections.abc import Iterator
from dataclasses import replace
from functools import lru_cache
from typing import Any

import numpy as np
import pandas as pd

from .edit import LIKELY, POSSIBLE, SURE, UNLIKELY, Context, Edit, Slip, called_name, name, parsed
from .student_code import StudentCode, changed, deep_copy, names_read, parameters_of, variables_of

MISSPELT = Slip(
    "misspelt_name", SURE, 0.8, "`{0}` is not defined. Check its spelling: capital letters matter."
)
UNDEFINED = Slip(
    "undefined_name",
    LIKELY,
    0.72,
    "`{0}` is not defined in this function. Which of its arguments or variables did you mean?",
)
NO_FUNCTION = Slip(
    "undefined_function",
    LIKELY,
    0.62,
    "there is no function `{0}`. What is the earlier exercise that does this job called?",
)
TYPED_IN = Slip(
    "text_typed_in",
    LIKELY,
    0.62,
    "{0} is typed in, so it fits only one input. Use the argument `{1}`.",
)
NO_VALUE = Slip(
    "count_never_defined",
    LIKELY,
    0.7,
    "`{0}` is never given a value. Work it out from the size of an argument.",
)
NO_PREFIX = Slip(
    "library_name_missing",
    SURE,
    0.75,
    "`{0}` is not defined by itself. It is in a library, whose name has to come before it.",
)
NO_IMPORT = Slip("import_missing", SURE, 0.82, "`{0}` is not imported, or not under that name.")
NO_QUOTES = Slip("quotes_missing", LIKELY, 0.65, "`{0}` is read as a variable. Text needs quotes.")
QUOTED = Slip("text_for_a_value", LIKELY, 0.75, 'with its quotes, "{0}" is text and not the value.')
GLOBAL = Slip(
    "uses_a_global",
    LIKELY,
    0.68,
    "it reads `{0}`, a variable from elsewhere in the notebook, in place of an argument.\n"
    "The check calls it with other data, so work only from the arguments.",
    is_plainest=True,
)
SHADOWS = Slip(
    "variable_hides_a_function",
    SURE,
    0.78,
    "`{0}` is the name of a function and also of your variable, so the variable hides the "
    "function. Give the variable another name.",
)
VARIABLE = Slip(
    "wrong_variable",
    UNLIKELY,
    0.65,
    "look at `{0}` in `{1}`. Is it the variable that is needed here?",
    is_blind=True,
)
FUNCTION = Slip("wrong_helper", POSSIBLE, 0.62, "`{0}` is not the function that is needed here.")
ATTRIBUTE = Slip(
    "misspelt_attribute", SURE, 0.78, "there is no `.{0}` here. Check its spelling in the lesson."
)
TEXT = Slip(
    "misspelt_text",
    LIKELY,
    0.76,
    "{0} is not spelled as it is in the data or the exercise. Capital letters matter.",
)
OTHER_TEXT = Slip("wrong_text", POSSIBLE, 0.62, "{0} is the wrong choice in `{1}`.")
NO_F = Slip(
    "f_missing",
    SURE,
    0.75,
    "{0} has no `f` before its quotes, so what is in its curly brackets is not filled in.",
)
NOT_TEXT = Slip(
    "number_joined_to_text",
    SURE,
    0.75,
    "`{0}` joins text to a number. The number has to be turned into text first.",
)

LIBRARIES = {
    "np": "numpy",
    "pd": "pandas",
    "plt": "matplotlib.pyplot",
    "numpy": "numpy",
    "pandas": "pandas",
    "math": "math",
    "random": "random",
}
KNOWN_OWNERS = (np, np.ndarray, np.random.Generator, pd, pd.DataFrame, list, str, dict)


def name_edits(code: StudentCode, context: Context) -> Iterator[Edit]:
    quoted = re.findall(r"'(\w+)'", context.crash.message) if context.crash else []
    for function in (node for node in code.nodes if isinstance(node, ast.FunctionDef)):
        if context.error_is("NameError") and quoted:
            yield from _undefined(function, quoted[0], context)
        yield from _whole_function(function, context)
    texts = [
        n.value for n in code.nodes if isinstance(n, ast.Constant) and isinstance(n.value, str)
    ]
    for node in code.nodes:
        match node:
            case ast.Name(ctx=ast.Load()):
                yield from _other_names(code, node, context)
            case ast.Attribute(attr=attr) if context.error_is("AttributeError") and attr in quoted:
                known = sorted({each for owner in KNOWN_OWNERS for each in dir(owner)})
                for other in ["log"] if attr == "ln" else _near(attr, known):
                    yield Edit(ATTRIBUTE, node, changed(node, attr=other), (attr,))
            case ast.Constant(value=str()) if not _is_only_shown(code, node):
                yield from _text(code, node, texts, context)
            case ast.BinOp(op=ast.Add(), right=right) if context.error_says("concatenate str"):
                as_text = ast.Call(name("str"), [right], [])
                yield Edit(NOT_TEXT, node, changed(node, right=as_text), (node,))


def _undefined(function: ast.FunctionDef, missing: str, context: Context) -> Iterator[Edit]:
    if not (first := _first_use(function, missing)):
        return

    def everywhere(slip: Slip, new: ast.expr) -> Edit:
        return Edit(slip, function, _renamed(function, missing, new), (missing,), first)

    if missing in LIBRARIES:
        imports = ast.Import([ast.alias(LIBRARIES[missing], missing)])
        yield Edit(
            NO_IMPORT,
            function,
            changed(function, body=[imports, *function.body]),
            (missing,),
            first,
        )
        return
    own = [*parameters_of(function), *variables_of(function)]
    near = _near(missing, [*own, *context.functions, "True", "False", "None", *dir(builtins)])
    for other in near:
        yield everywhere(MISSPELT, name(other))
    if hasattr(np, missing):
        yield everywhere(NO_PREFIX, name(f"np.{missing}"))
    if missing in context.texts:
        yield everywhere(NO_QUOTES, ast.Constant(missing))
    for other in (each for each in own if each not in near):
        yield everywhere(UNDEFINED, name(other))
    for other in (each for each in context.functions if each not in near):
        yield everywhere(NO_FUNCTION, name(other))
    for other in own[:6] if len(missing) <= 2 else ():  # a count, such as a formula's `m`
        for size in (f"len({other})", f"{other}.shape[1]")[: 1 + context.has_arrays]:
            yield everywhere(NO_VALUE, ast.parse(size, mode="eval").body)


def _whole_function(function: ast.FunctionDef, context: Context) -> Iterator[Edit]:
    own, variables = parameters_of(function), variables_of(function)
    calls = [node for node in ast.walk(function) if isinstance(node, ast.Call)]
    called = {node.func.id for node in calls if isinstance(node.func, ast.Name)}
    for hidden in sorted(called.intersection(variables)):
        first = _first_use(function, hidden)
        yield Edit(SHADOWS, function, _without_shadow(function, hidden), (hidden,), first)
    for outside in context.outside:
        if first := _first_use(function, outside):
            for other in (*own, *variables):
                new = _renamed(function, outside, name(other))
                yield Edit(GLOBAL, function, new, (outside,), first)


def _other_names(code: StudentCode, node: ast.Name, context: Context) -> Iterator[Edit]:
    function, parent = code.scope(node), code.parent(node)
    own, unused = _own_names(function)
    if node.id in context.options and isinstance(parent, ast.Compare | ast.Call):
        yield Edit(NO_QUOTES, node, ast.Constant(node.id), (node,))
    if node.id in context.functions:
        for other in _near(node.id, context.functions, cutoff=0)[:4]:
            yield Edit(FUNCTION, node, name(other), (node,))
    elif node.id in own and not _is_only_shown(code, node):
        shown = (
            code.parent(parent) if isinstance(parent, ast.keyword | ast.FormattedValue) else parent
        )
        if not isinstance(shown, ast.expr | ast.Return | ast.Assign | ast.AugAssign):
            shown = node
        for other in (each for each in own if each != node.id):
            # A variable that is never used, or has a similar name, is the likeliest to be meant.
            is_likely = other in unused or _are_alike(other, node.id)
            slip = replace(VARIABLE, rank=POSSIBLE) if is_likely else VARIABLE
            yield Edit(slip, node, name(other), (node, shown))


@lru_cache(maxsize=8)
def _own_names(function: ast.FunctionDef) -> tuple[tuple[str, ...], frozenset[str]]:
    """Its parameters and variables, and those of them that it never reads."""
    own = tuple(dict.fromkeys([*parameters_of(function), *variables_of(function)]))
    return own, frozenset(own) - names_read(function)


@lru_cache(maxsize=1024)
def _are_alike(one: str, other: str) -> bool:
    return difflib.SequenceMatcher(None, one, other).ratio() > 0.55


def _text(code: StudentCode, node: Any, own: list[str], context: Context) -> Iterator[Edit]:
    text, parent = node.value, code.parent(node)
    if re.search(r"\{\w.*\}", text) and not isinstance(parent, ast.JoinedStr):
        try:
            filled = parsed(f"f{text!r}", node)
        except SyntaxError:
            return
        yield Edit(NO_F, node, filled, (repr(text),))
        return
    function = code.scope(node)
    variables, unused = _own_names(function)
    for parameter in (each for each in parameters_of(function) if each in unused):
        yield Edit(TYPED_IN, node, name(parameter), (f'"{text}"', parameter))
    if text in variables:
        yield Edit(QUOTED, node, name(text), (text,))
    if text in ("None", "True", "False"):
        yield Edit(QUOTED, node, ast.Constant(ast.literal_eval(text)), (text,))
    near = [text.lower(), *_near(text, context.texts)]
    if own.count(text) > 1:  # a copied line, whose key was to become one that is still missing
        for other in dict.fromkeys(context.texts):
            if len(other) == len(text) and other not in own + near:
                slip = replace(OTHER_TEXT, rank=TEXT.rank)
                yield Edit(slip, node, ast.Constant(other), (f'"{text}"', parent))
    if context.error_is("KeyError"):
        near += [text.upper(), text[:1] + text[1:].upper()]
    for other in dict.fromkeys(near):
        if other != text:
            yield Edit(TEXT, node, ast.Constant(other), (f'"{text}"',))
    for other in dict.fromkeys([*own, *context.options, *context.texts][:10]):
        if other != text and other not in near:
            yield Edit(OTHER_TEXT, node, ast.Constant(other), (f'"{text}"', parent))


def _near(word: str, known: Any, cutoff: float = 0.7) -> list[str]:
    others = [each for each in dict.fromkeys(known) if each != word]
    folded = [each for each in others if each.lower() == word.lower()]
    return list(dict.fromkeys([*folded, *difflib.get_close_matches(word, others, 4, cutoff)]))


def _first_use(function: ast.FunctionDef, variable: str) -> Any:
    uses = [node for node in ast.walk(function) if getattr(node, "id", None) == variable]
    return min(uses, key=lambda node: node.lineno, default=None)  # type: ignore[attr-defined]


def _is_only_shown(code: StudentCode, node: ast.AST) -> bool:
    """In a `print` or an `assert`, where it cannot change the result."""
    return any(
        called_name(each) == "print" or isinstance(each, ast.Assert | ast.Raise)
        for each in code.ancestors(node)
    )


def _renamed(function: ast.FunctionDef, old: str, new: ast.expr) -> Any:
    class Rename(ast.NodeTransformer):
        def visit_Name(self, node: ast.Name) -> ast.expr:
            is_read = node.id == old and isinstance(node.ctx, ast.Load)
            return ast.copy_location(deep_copy(new), node) if is_read else node

    return Rename().visit(deep_copy(function))


def _without_shadow(function: ast.FunctionDef, hidden: str) -> Any:
    copy = deep_copy(function)
    called = {id(node.func) for node in ast.walk(copy) if isinstance(node, ast.Call)}
    for node in ast.walk(copy):
        if isinstance(node, ast.Name) and node.id == hidden and id(node) not in called:
            node.id = f"{hidden}_value"
    return copy
