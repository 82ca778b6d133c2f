"""What an answer leaves out: an argument, a value that it has worked out, or its last steps."""

import ast
from typing import Any

from ..subject import Description
from .edit import called_name
from .finding import Finding, listing
from .flaws import placeholders
from .results import Results
from .student_code import StudentCode, names_read, parameters_of

WORK = ast.Assign | ast.Return


def misused_names(
    names: Description, code: StudentCode | None, results: Results, is_named: bool
) -> Finding | None:
    """Data from the notebook in place of an argument, or an argument that is never used."""
    if names.outside and (names.ignored or not results.crash):
        never = f", and never uses its argument `{names.ignored[0]}`" if names.ignored else ""
        says = (
            f"it reads `{names.outside[0]}`, a variable from elsewhere in the notebook{never}.\n"
            "The check calls it with other data, so work only from the arguments."
        )
        return Finding("uses_a_global", says, 0)
    gives_something = any(got[0].value is not None or got[0].panels for got in results.outcomes)
    if is_named or results.crash or not gives_something:
        return None
    if not names.ignored:
        return (left_open(code) or _unused_in_a_class(code, results)) if code else None
    ignored = listing([f"`{each}`" for each in names.ignored])
    if code and (dropped := dropped_value(code, ast.BinOp)):
        says = f"it is unfinished: {dropped.says} It also never uses {ignored}."
        return Finding("unfinished", says, 0, dropped.line)
    if code and (blanks := placeholders(code)):
        empty = listing([f"`{name}`" for name in blanks])
        says = f"it is unfinished: nothing is ever put into {empty}, and it never uses {ignored}."
        return Finding("unfinished", says, 0, code.line(min(blanks.values())))
    last = code.function.body[-1] if code else None
    line = code.line(last.lineno) if code and isinstance(last, ast.Return) else None
    if code and line and _is_typed_in(code):
        says = f"its result is typed in, so it never changes. Work it out from {ignored}."
        return Finding("result_typed_in", says, 0, line)
    plural = "s" * (len(names.ignored) > 1)
    says = (
        f"it never uses its argument{plural} {ignored}, but the right result depends on "
        f"{'them' if plural else 'it'}. Is a step missing, or is another variable used instead?"
    )
    return Finding("ignores_an_argument", says, 0)


def left_open(code: StudentCode) -> Finding | None:
    """Three dots in place of a value, or a loop with nothing in it."""
    for node in code.nodes:
        match node:
            case ast.Assign([target], ast.Constant(value)) if value is ...:
                says = f"it is unfinished: `{ast.unparse(target)}` is still `...`."
            case ast.For(body=[ast.Pass()]):
                says = "it is unfinished: this loop does nothing yet."
            case _:
                continue
        return Finding("unfinished", says, 0, code.line(node.lineno))
    return None


def _unused_in_a_class(code: StudentCode, results: Results) -> Finding | None:
    """An argument that its method never reads, or only stores where nothing reads it."""
    methods = code.definition.body if isinstance(code.definition, ast.ClassDef) else []
    drivers = "".join(case.driver.source for case in results.cases if case.driver)
    attributes = (n for n in ast.walk(code.tree) if isinstance(n, ast.Attribute))
    read = {each.attr for each in attributes if isinstance(each.ctx, ast.Load)}
    for method in (each for each in methods if isinstance(each, ast.FunctionDef)):
        uses = [node for node in code.nodes if code.scope(node) is method]
        for parameter in (
            parameters_of(method)[1:] if any(isinstance(n, WORK) for n in uses) else ()
        ):
            own = [n for n in ast.walk(method) if getattr(n, "id", "") == parameter]
            if not own:
                says = f"`{method.name}` never uses its argument `{parameter}`."
                return Finding("ignores_an_argument", says, 0, code.line(method.lineno))
            kept = _attribute_for(code, own[0]) if len(own) == 1 and own[0] in uses else ""
            if kept and kept not in read and f".{kept}" not in drivers:
                says = f"`{parameter}` is stored as `self.{kept}`, but no step ever uses it."
                return Finding("ignores_an_argument", says, 0)
    return None


def _attribute_for(code: StudentCode, value: ast.AST) -> str:
    """The attribute that gets just this value, alone or in a row of assignments."""
    parent = code.parent(value)
    if isinstance(parent, ast.Tuple) and isinstance(row := code.parent(parent), ast.Assign):
        pairs = zip(getattr(row.targets[0], "elts", ()), parent.elts, strict=False)
        return next((getattr(target, "attr", "") for target, own in pairs if own is value), "")
    return getattr(parent.targets[0], "attr", "") if isinstance(parent, ast.Assign) else ""


def _is_typed_in(code: StudentCode) -> bool:
    """It reads no argument, even of an inner function, and no call fetches or draws a value."""
    calls = {called_name(node) for node in code.nodes} - {"", "array", "print"}
    parameters = {node.arg for node in ast.walk(code.function) if isinstance(node, ast.arg)}
    return not calls and names_read(code.function).isdisjoint(parameters)


def dropped_value(
    code: StudentCode, kinds: Any = ast.BinOp | ast.Call | ast.List
) -> Finding | None:
    """The last value of these kinds that nothing reads, except to print it or to add to it."""
    prints = [n for n in code.nodes if isinstance(n, ast.Expr) and "print" in names_read(n)]
    appends = [n.func for n in code.nodes if called_name(n) == "append"]
    shown = {id(node) for each in prints + appends for node in ast.walk(each)}
    names = (n for n in ast.walk(code.tree) if isinstance(n, ast.Name) and id(n) not in shown)
    read = {each.id for each in names if isinstance(each.ctx, ast.Load)}
    for node in [] if code.sources[0].is_cell else code.nodes[::-1]:
        match node:
            case ast.Assign([ast.Name(id=name)], value) if name not in read and isinstance(
                value, kinds
            ):
                says = f"`{name}` is worked out, but nothing is done with it."
                return Finding("value_never_used", says, 0, code.line(node.lineno))
    return None


def stops_early(code: StudentCode, draws: bool = False) -> Finding | None:
    """For a function that gives nothing, and that no `return` puts right."""
    has_return = any(isinstance(node, ast.Return) and node.value for node in code.nodes)
    if has_return or not (dropped := dropped_value(code)):
        return None
    rest = "It draws nothing." if draws else "It has no `return`, and steps are missing before one."
    return Finding("unfinished", f"it is unfinished: {dropped.says} {rest}", 0, dropped.line)
