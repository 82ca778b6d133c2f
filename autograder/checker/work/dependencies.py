"""Which statements of a notebook some names need: those that define them, or change them."""

import ast
import sys
from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator, Sequence
from functools import lru_cache

from ..source import Statement, reachable

# A change to one of these is not part of a function, and must not be copied to another notebook.
LIBRARIES = sys.stdlib_module_names | {"checker", "matplotlib", "numpy", "pandas", "sklearn"}
ONLY_SHOW = {"check", "display", "explore", "hint", "pictures", "plt", "print", "ready"}
CHANGING_METHODS = {"fit", "fit_transform", "pop", "popitem", "register", "setdefault"}
Node = int | tuple[str, str]  # a statement's number, or a name and what is wanted of it
Function = ast.FunctionDef | ast.AsyncFunctionDef
Mutation = tuple[str, str]  # a name that may be changed, and the function it is passed to, if any


class DependencyGraph:
    """A graph that leads from a name to every statement that its value may depend on."""

    def __init__(self, statements: Sequence[Statement], given: Collection[str] = ()) -> None:
        self._edges: dict[Node, list[Node]] = defaultdict(list)
        self._always: list[Node] = []
        libraries = {name for each in statements if _is_library(each.node) for name in each.binds}
        own_functions = {each.node.name for each in statements if isinstance(each.node, Function)}
        harmless = own_functions.difference(
            each.node.name
            for each in statements
            if isinstance(each.node, Function) and _changes_an_argument(each.node)
        )
        for number, statement in enumerate(statements):
            self._add(number, statement, libraries, harmless | ONLY_SHOW)
        for name in given:
            self._edges.pop(("value", name), None)

    def needed_by(self, names: Iterable[str]) -> tuple[list[int], set[str]]:
        """The numbers of the statements to run, and the names that they involve."""
        found = reachable([*self._always, *(("value", name) for name in names)], self._edges)
        numbers = sorted(node for node in found if isinstance(node, int))
        return numbers, {node[1] for node in found if not isinstance(node, int)}

    def _add(self, number: int, each: Statement, libraries: set[str], harmless: set[str]) -> None:
        edges, node = self._edges, each.node
        edges[number] += [("value", name) for name in each.reads]
        if _has_hidden_effects(each):
            self._always.append(number)
        for name in each.binds:
            edges["value", name].append(number)
        for name in each.binds | each.reads:
            edges["value", name].append(("changes", name))
        now, when_called, run_now = _effects(node)
        for name in _changed(now, harmless) - libraries:
            edges["changes", name].append(number)
        for name in _changed(when_called, harmless) - libraries:
            edges["changes", name] += [("calls", function) for function in each.binds]
        for name in each.reads:
            edges["calls", name] += [("calls", caller) for caller in each.binds]
            if name in run_now:
                edges["calls", name].append(number)
            if _makes_an_alias(node) and name not in libraries:
                edges["changes", name] += [("changes", alias) for alias in each.binds]


def changed_in_place(statement: Statement) -> set[str]:
    """The `a` of `a.b = 1`, `a[0] = 1` or `a.append(1)`."""
    return {name for name, passed_to in _effects(statement.node)[0] if not passed_to}


def _changed(changes: Iterable[Mutation], harmless: set[str]) -> set[str]:
    return {name for name, passed_to in changes if passed_to not in harmless}


@lru_cache(maxsize=4096)
def _effects(statement: ast.stmt) -> tuple[set[Mutation], set[Mutation], set[str]]:
    """What running it may change, what calling its functions may, and the names that it runs."""
    now, when_called, run_now = set[Mutation](), set[Mutation](), set[str]()
    waiting: list[ast.AST] = [statement]
    while waiting:
        node = waiting.pop()
        now.update(_changes(node))
        if isinstance(node, Function):
            inner = [part for line in node.body for part in ast.walk(line)]
            shared = {name for part in inner if isinstance(part, ast.Global) for name in part.names}
            stored = (p for p in inner if isinstance(p, ast.Name) and isinstance(p.ctx, ast.Store))
            local = (_parameters(node) | {part.id for part in stored}) - shared
            when_called |= {c for part in inner for c in _changes(part) if c[0] not in local}
            waiting += [*node.decorator_list, node.args]
        elif not isinstance(node, ast.Lambda):
            waiting += ast.iter_child_nodes(node)
        if isinstance(node, ast.Name):
            run_now.add(node.id)
    return now, when_called, run_now


def _changes(node: ast.AST) -> Iterator[Mutation]:
    match node:
        case ast.Subscript(ctx=ast.Store() | ast.Del()) | ast.Attribute(ctx=ast.Store()):
            yield _root(node), ""
        case ast.AugAssign(target=target):
            yield _root(target), ""
        case ast.Global(names=names):
            yield from ((name, "") for name in names)
        case ast.Call(func=ast.Attribute(attr=method)) if method in CHANGING_METHODS:
            yield _root(node), ""
        case ast.FunctionDef(decorator_list=decorators) | ast.ClassDef(decorator_list=decorators):
            for decorator in decorators:
                yield from _call_changes(decorator)
        case ast.Expr(value=ast.ListComp(elt=call) | call) if isinstance(call, ast.Call):
            yield from _call_changes(call)


def _call_changes(call: ast.expr) -> Iterator[Mutation]:
    """A call whose result is not kept is there to change its object or its arguments."""
    if isinstance(call.func if isinstance(call, ast.Call) else call, ast.Attribute):
        yield _root(call), ""
    if isinstance(call, ast.Call):
        for argument in [*call.args, *(keyword.value for keyword in call.keywords)]:
            if isinstance(argument, ast.Name | ast.Subscript | ast.Attribute):
                yield _root(argument), _root(call)


def _root(node: ast.AST) -> str:
    """The `a` of `a.b[0].c()`."""
    while isinstance(node, ast.Subscript | ast.Attribute | ast.Call):
        node = node.func if isinstance(node, ast.Call) else node.value
    return node.id if isinstance(node, ast.Name) else ""


def _parameters(function: Function) -> set[str]:
    return {part.arg for part in ast.walk(function.args) if isinstance(part, ast.arg)}


@lru_cache(maxsize=4096)
def _changes_an_argument(function: Function) -> bool:
    changes = (change for part in ast.walk(function) for change in _changes(part))
    return not _changed(changes, ONLY_SHOW).isdisjoint(_parameters(function))


def _makes_an_alias(node: ast.stmt) -> bool:
    views = ast.Name | ast.Subscript | ast.Attribute | ast.Tuple | ast.List | ast.Dict
    return isinstance(node, ast.Assign) and isinstance(node.value, views)


def _is_library(node: ast.stmt) -> bool:
    match node:
        case ast.Import(names=names):
            return all(alias.name.partition(".")[0] in LIBRARIES for alias in names)
        case ast.ImportFrom(module=str(module)):
            return module.partition(".")[0] in LIBRARIES
    return False


def _has_hidden_effects(statement: Statement) -> bool:
    """Whether it may define names that do not show in its text, or lets an import work."""
    node = statement.node
    if isinstance(node, ast.ImportFrom):
        return node.names[0].name == "*"
    run_now = _effects(node)[2]
    changes_the_path = "sys" in run_now and "sys.path" in ast.unparse(node)
    return changes_the_path or bool(run_now & {"exec", "globals"} or script_run_by(node))


def script_run_by(node: ast.stmt) -> str:
    """The file of a `%run` line, if this is one."""
    match node:
        case ast.Expr(
            ast.Call(
                ast.Attribute(attr="run_line_magic"), [ast.Constant("run"), ast.Constant(str(line))]
            )
        ):
            return line.removeprefix("-i").strip(" '\"")
    return ""
