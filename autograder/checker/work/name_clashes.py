"""Rewrite a student's cells so that other code cannot take over a name of theirs by accident.

Each function gives the new code of the parts that it changes, by their numbers.
"""

import ast
import builtins
import re
from collections.abc import Callable, Set

from ..source import DEFINITIONS, Statement, binds, reachable, reads, statements, syntax_tree, uses
from .hidden_names import EVERY_NAME, imports_of
from .rebuilt import Rebuilt

KEEP = "_kept = {{name: globals()[name] for name in {} if name in globals()}}"
PUT_BACK = "globals().update(_kept)"
# As in `saved = np; np = None`, by which a test forbids a library or a global variable.
TAKEN_AWAY = re.compile(r"(?m)(\w+) *= *None\b|\bdel +(\w+)|(?<![=!<>])= *(\w+) *(?:;|$)")


def with_answers_kept(
    rebuilt: Rebuilt, only: Callable[[Statement], bool] | None = None
) -> dict[int, str]:
    """An answer survives a later import, as `class Counter` does not survive `collections`'s.

    With `only`, it survives just those statements, and so does a blank answer.
    """
    asked = rebuilt.master.answer_names
    answered: set[str] = set()
    sources = {}
    for number, part in enumerate(rebuilt.parts):
        every, hidden = statements(part.code) if part.own else (), {}
        if only and part.is_answer and not part.own:
            answered |= binds(part.code) & asked
        for each in every:
            if not (only(each) if only else each.imports):
                answered |= each.binds & asked
            elif names := answered & (each.binds or answered):  # `import *` may bind any
                hidden[each] = sorted(names)
        if hidden:
            sources[number] = "\n".join(
                "\n".join([KEEP.format(hidden[each]), each.text, PUT_BACK])
                if each in hidden
                else each.text
                for each in every
            )
    return sources


def with_helpers_renamed(rebuilt: Rebuilt) -> dict[int, str]:
    """What an answer uses gets another name, if a test or a supplied import would overwrite it.

    So it does if it hides a built-in name or a supplied import from a test.
    """
    own = {number: part.code for number, part in enumerate(rebuilt.parts) if part.own}
    asked = rebuilt.master.answer_names
    helpers = reachable(asked, uses(own.values())) - asked
    meanings: dict[str, str | None] = {}  # of the helpers so far; None unless it is imported
    clashes: set[str] = set()
    supplied = (part.code for part in rebuilt.parts if not part.own)
    given = vars(builtins).keys() | {name for code in supplied for name, _ in imports_of(code)}
    for part in rebuilt.parts:
        if part.own:
            imported = dict(imports_of(part.code))
            meanings |= {name: imported.get(name) for name in binds(part.code) & helpers}
        elif meanings:
            imported = dict(imports_of(part.code))
            taken = set(imported)
            if part.is_test:
                hidden = {name for name in given & meanings.keys() if meanings[name] is None}
                taken |= _names_in_use(part.code) & (binds(part.code) | hidden)
            clashes |= {
                name
                for name, meaning in meanings.items()
                if name in taken or EVERY_NAME in imported
                if meaning is None or meaning != imported.get(name)
            }
    return {
        number: ast.unparse(_Renamer(clashes).visit(syntax_tree(code)))
        for number, code in own.items()
        if any(clashes & (each.binds | each.reads) for each in statements(code))
    }


def with_builtins_kept(rebuilt: Rebuilt) -> dict[int, str]:
    """A variable such as `sum` gets another name, if an answer or a test calls the built-in."""
    own = {number: statements(part.code) for number, part in enumerate(rebuilt.parts) if part.own}
    written = [each for every in own.values() for each in every]
    clashes = {name for each in written for name in each.binds} & vars(builtins).keys()
    clashes -= {n for e in written if e.imports or may_define_function(e) for n in e.binds}
    clashes -= rebuilt.master.answer_names
    clashes &= {name for part in rebuilt.parts if part.cell for name in called(part.code)}
    hidden: set[str] = set()
    sources = {}
    for number, every in own.items():
        hidden_here: set[str] = set()  # to call one of these is a mistake of this very cell
        lines = []
        for each in every:
            hidden |= each.binds & clashes
            if isinstance(each.node, DEFINITIONS) or not hidden & (each.binds | each.reads):
                lines.append(each.text)
                continue
            renamer = _Renamer(hidden, except_calls=hidden - hidden_here)
            lines.append(ast.unparse(renamer.visit(syntax_tree(each.text))))
            hidden_here |= each.binds & clashes
        if lines != [each.text for each in every]:
            sources[number] = "\n".join(lines)
    return sources


def called(code: str) -> set[str]:
    nodes = (node for statement in statements(code) for node in ast.walk(statement.node))
    functions = (node.func for node in nodes if isinstance(node, ast.Call))
    return {each.id for each in functions if isinstance(each, ast.Name)}


def may_define_function(statement: Statement) -> bool:
    """A student's own version of a built-in function is part of their answer."""
    if isinstance(statement.node, ast.Assign | ast.AnnAssign):
        return isinstance(statement.node.value, ast.Lambda | ast.Attribute | ast.Name)
    return isinstance(statement.node, DEFINITIONS)


def _names_in_use(test: str) -> set[str]:
    """Those that a test reads, except any that it puts out of an answer's reach."""
    on_purpose = {name for found in TAKEN_AWAY.findall(test) for name in found}
    return set(reads(test)) - on_purpose


class _Renamer(ast.NodeTransformer):
    def __init__(self, names: Set[str], except_calls: Set[str] = frozenset()) -> None:
        self._names, self._except_calls = names, except_calls

    def _new(self, name: str) -> str:
        return f"{name}_of_the_student" if name in self._names else name

    def generic_visit(self, node: ast.AST) -> ast.AST:
        match node:
            case ast.Name():
                node.id = self._new(node.id)
            case ast.Call(ast.Name(name), args, keywords) if name in self._except_calls:
                for argument in [*args, *keywords]:
                    self.visit(argument)
                return node
            case ast.Global() | ast.Nonlocal():
                node.names = list(map(self._new, node.names))
            case ast.alias(name, asname) if (asname or name) in self._names:
                node.asname = self._new(asname or name)
            case ast.Module(body):  # but not methods, which are called by their names
                for each in body:
                    if isinstance(each, ast.FunctionDef | ast.ClassDef):
                        each.name = self._new(each.name)
            case ast.FunctionDef(args=args) | ast.Lambda(args):  # a parameter may be a keyword
                parameters = {each.arg for each in ast.walk(args) if isinstance(each, ast.arg)}
                if parameters & self._names:
                    return _Renamer(self._names - parameters, self._except_calls).visit(node)
        return super().generic_visit(node)
