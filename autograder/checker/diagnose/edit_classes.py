"""Edits for the slips that only a class can have: `self`, attributes and the names of methods."""

import ast
import difflib
import re
from collections.abc import Iterator
from dataclasses import replace

from .edit import LIKELY, POSSIBLE, SURE, UNLIKELY, Context, Edit, Slip, attribute, name, parsed
from .student_code import StudentCode, changed, names_read, parameters_of, substituted, variables_of

NO_SELF = Slip(
    "self_missing",
    LIKELY,
    0.75,
    "`{0}` without `self.` is a variable of this one call. It is not the object's attribute.",
)
NO_SELF_PARAMETER = Slip(
    "self_parameter_missing",
    SURE,
    0.75,
    "a method gets its object as the first argument, and `{0}` has no parameter for it.",
)
METHOD_NAME = Slip(
    "misspelt_method", SURE, 0.8, "Python does not find the method `{0}`. Check its spelling."
)
ATTRIBUTE_NAME = Slip(
    "misspelt_attribute",
    SURE,
    0.78,
    "`{0}` is spelt differently where it is set and where it is read.",
)
OTHER_ATTRIBUTE = Slip(
    "wrong_attribute", POSSIBLE, 0.65, "look at `{0}`. Is it the attribute that is needed here?"
)
NOT_THE_VARIABLE = replace(
    OTHER_ATTRIBUTE, rank=LIKELY, says="`{1}` is worked out and never used. This line uses `{0}`."
)
NOT_RETURNED = Slip("method_returns_nothing", LIKELY, 0.75, "`{0}` has no `return` line.")
NOT_ADDED = Slip(
    "attribute_overwritten", POSSIBLE, 0.65, "`{0}` loses the value that it had before this line."
)
SPECIAL_METHODS = [name for name in dir(float) + dir(list) + ["__call__"] if name.startswith("__")]


def class_edits(code: StudentCode, context: Context) -> Iterator[Edit]:
    if not isinstance(code.definition, ast.ClassDef):
        return
    quoted = re.findall(r"'(\w+)'", context.crash.message) if context.crash else []
    attributes = (node for node in ast.walk(code.definition) if isinstance(node, ast.Attribute))
    own = [node for node in attributes if getattr(node.value, "id", "") == "self"]
    stored = [node.attr for node in own if isinstance(node.ctx, ast.Store)]
    read = {node.attr for node in own if isinstance(node.ctx, ast.Load)}
    known = list(dict.fromkeys([*(node.attr for node in own), *quoted[1:]]))
    for method in (node for node in code.definition.body if isinstance(node, ast.FunctionDef)):
        yield from _of_a_method(method, context, quoted)
        yield from _without_self(method, known)
    for node in code.nodes:
        match node:
            case ast.Assign([ast.Attribute() as target]) if code.scope(node).name != "__init__":
                yield Edit(NOT_ADDED, node, ast.AugAssign(target, ast.Add(), node.value), (target,))
        if not (isinstance(node, ast.Attribute) and isinstance(node.value, ast.Name)):
            continue
        if context.error_is("AttributeError") and quoted:
            missing = quoted[-1]
            if node.attr == missing:
                for other in difflib.get_close_matches(missing, set(stored) - {missing}):
                    yield Edit(ATTRIBUTE_NAME, node, changed(node, attr=other), (missing,))
        if node.attr in stored:
            for other in sorted(set(stored) - {node.attr})[:6]:
                is_likely = other not in read or other[:-1] == node.attr[:-1] or len(stored) < 6
                slip = OTHER_ATTRIBUTE if is_likely else replace(OTHER_ATTRIBUTE, rank=UNLIKELY)
                yield Edit(slip, node, changed(node, attr=other), (node,))
            function = code.scope(node)
            for unused in sorted(set(variables_of(function)) - names_read(function)):
                yield Edit(NOT_THE_VARIABLE, node, name(unused), (node, unused))


def _of_a_method(method: ast.FunctionDef, context: Context, quoted: list[str]) -> Iterator[Edit]:
    has_self = method.decorator_list or parameters_of(method)[:1] == ["self"]
    if context.crash and not has_self:
        arguments = changed(method.args, args=[ast.arg("self"), *method.args.args])
        yield Edit(NO_SELF_PARAMETER, method, changed(method, args=arguments), (method.name,))
    if context.error_is("TypeError", "AttributeError"):
        wanted = SPECIAL_METHODS if method.name.startswith("_") else []
        for other in difflib.get_close_matches(method.name, {*wanted, *quoted[1:]}, 2, 0.75):
            if method.name not in [other, *SPECIAL_METHODS]:
                yield Edit(METHOD_NAME, method, changed(method, name=other), (method.name,))
    if method.name != "__init__" and not any(isinstance(n, ast.Return) for n in method.body):
        *lines, last = method.body
        if isinstance(last, ast.Expr):
            new = changed(method, body=[*lines, parsed(f"return {ast.unparse(last)}", last)])
            yield Edit(NOT_RETURNED, method, new, (method.name,), at=last)
        targets = [node.targets[0] for node in method.body if isinstance(node, ast.Assign)]
        for value in [*map(ast.unparse, targets[::-1][:3]), "self"]:
            new = changed(method, body=[*method.body, parsed(f"return {value}", last)])
            yield Edit(NOT_RETURNED, method, new, (method.name,), at=last)


def _without_self(method: ast.FunctionDef, attributes: list[str]) -> Iterator[Edit]:
    for each in attributes:
        uses = [n for n in ast.walk(method) if isinstance(n, ast.Name) and n.id == each]
        if each in parameters_of(method):  # as in `rate = rate`
            uses = [node for node in uses if isinstance(node.ctx, ast.Store)]
        if uses:
            with_self = {
                id(node): ast.copy_location(
                    changed(attribute(name("self"), each), ctx=node.ctx), node
                )
                for node in uses
            }
            first = min(uses, key=lambda node: node.lineno)
            yield Edit(NO_SELF, method, substituted(method, with_self), (each,), at=first)
