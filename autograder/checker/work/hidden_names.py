"""Names that the supplied code uses, and that a student's import would hide.

After `from numpy import *`, `all(x > 0 for x in xs)` is always true and `random` is NumPy's.
After `from datetime import datetime`, `datetime.date(...)` fails. So the supplied cells and the
tests keep the meaning that their author gave to such a name, and the student's code keeps theirs.
"""

import ast
import builtins
from collections import defaultdict
from collections.abc import Iterator, Mapping

from IPython.core.interactiveshell import InteractiveShell

from ..source import statements
from .rebuilt import Rebuilt

EVERY_NAME = "*"
BUILT_IN = {
    name: f"__import__('builtins').{name}"
    for name in vars(builtins)
    if not name.startswith("_") and name != "super"  # which works only under its own name
}


def hidden_names(rebuilt: Rebuilt) -> dict[str, str]:
    """Each such name, with an expression for what the author meant by it."""
    theirs = [each for part in rebuilt.parts if part.own for each in imports_of(part.code)]
    if not theirs:
        return {}
    cells = [cell for cell in rebuilt.master.cells if cell.is_code]
    if any(EVERY_NAME in dict(imports_of(cell.solution)) for cell in cells):
        return {}  # the author may mean any name
    supplied = [cell.source for cell in cells if not cell.is_answer]
    imported = defaultdict(set)
    for name, meaning in (each for source in supplied for each in imports_of(source)):
        imported[name].add(meaning)
    meant = BUILT_IN | {name: min(meanings) for name, meanings in imported.items()}
    if EVERY_NAME not in dict(theirs):
        meant = {name: meant[name] for name, other in theirs if meant.get(name, other) != other}
    if not meant:
        return {}
    code = [each for source in supplied for each in statements(source) if not each.imports]
    used = {name for each in code for name in each.reads}
    redefined = {name for each in code for node in ast.walk(each.node) for name in _bound(node)}
    redefined |= {name for cell in cells for name in cell.defines | cell.asks_for}
    redefined |= {name for name, meanings in imported.items() if len(meanings) > 1}
    return {name: meant[name] for name in sorted(meant.keys() & used - redefined)}


def read_as_supplied(shell: InteractiveShell, hidden: Mapping[str, str]) -> None:
    """Give these names their author's meaning in the next cells. Pass none for a student's cell."""
    others = [each for each in shell.ast_transformers if not isinstance(each, _AsSupplied)]
    shell.ast_transformers = [_AsSupplied(hidden), *others] if hidden else others


class _AsSupplied(ast.NodeTransformer):
    def __init__(self, hidden: Mapping[str, str]) -> None:
        self._hidden = hidden

    def visit_Name(self, node: ast.Name) -> ast.expr:
        if node.id not in self._hidden or not isinstance(node.ctx, ast.Load):
            return node
        meaning = ast.parse(self._hidden[node.id], mode="eval").body
        for part in ast.walk(meaning):
            ast.copy_location(part, node)
        return meaning

    def visit_match_case(self, node: ast.match_case) -> ast.match_case:
        """A pattern, as in `case int():`, cannot hold an expression."""
        node.body = [self.visit(line) for line in node.body]
        return node


def imports_of(source: str) -> Iterator[tuple[str, str]]:
    """Each name that the cell imports, with an expression for its value."""
    for statement in statements(source):
        match statement.node:
            case ast.Import(names):
                for each in names:
                    if each.asname:
                        yield each.asname, _module(each.name)
                    else:
                        top = each.name.partition(".")[0]
                        yield top, _module(top)
            case ast.ImportFrom(str(module), names):
                yield from ((n.asname or n.name, f"{_module(module)}.{n.name}") for n in names)
            case ast.Expr(
                ast.Call(ast.Attribute(attr="run_line_magic"), [ast.Constant("pylab"), _])
            ):
                yield EVERY_NAME, ""


def _module(name: str) -> str:
    return f"__import__('importlib').import_module({name!r})"


def _bound(node: ast.AST) -> list[str]:
    """What the node defines or deletes, in any scope."""
    match node:
        case ast.Name(name, ast.Store() | ast.Del()) | ast.arg(name):
            return [name]
        case ast.alias(name, asname):
            return [asname or name.partition(".")[0]]
    own_name = getattr(node, "name", None)  # of a function, a class, an error or a pattern
    return [own_name] if isinstance(own_name, str) else []
