"""Pictures and files that belong to a written solution, which nbgrader would release without it."""

import html
import posixpath
import re
from collections.abc import Mapping, Sequence
from typing import Any
from urllib.parse import unquote

from autograder.assignment.master_forms import Master, cells_of

LINK = re.compile(
    r"""(?: \]\( | ^[ ]*\[[^\]\n]+\]: | \b(?:src|href|data)[ ]*= ) [ ]*
        ( <[^>\n]+> | "[^"\n]+" | '[^'\n]+'
        | (?: [^\s()>] | \([^\s()]*\) | [ ](?=[\w ]+\.\w+\)) )+ )
    """,
    re.VERBOSE | re.MULTILINE | re.IGNORECASE,
)


def drop_unused_attachments(notebook: Any) -> None:
    """Once the solutions are removed, the pictures that were pasted into them are unused."""
    for cell in notebook["cells"]:
        for name in list(cell.get("attachments", ())):
            if not _mentions("".join(cell["source"]), f"attachment:{name}"):
                del cell["attachments"][name]


def linked_only_from_solutions(masters: Sequence[Master], files: Mapping[str, bytes]) -> list[str]:
    """A file that any code names is left out of these: students or tests may need it."""
    cells = cells_of(masters)
    written = "\n".join(cell.solution for cell in cells if not cell.is_code)
    shown = "\n".join(cell.released for cell in cells if not cell.is_code)
    code = [cell.solution for cell in cells if cell.is_code]
    code += [data.decode(errors="replace") for name, data in files.items() if name.endswith(".py")]
    other_text = "\n".join([LINK.sub(" ", shown), *code])
    hidden = (links(written) - links(shown)) & files.keys()
    return [name for name in sorted(hidden) if not _mentions(other_text, posixpath.basename(name))]


def links(markdown: str) -> set[str]:
    targets = (html.unescape(target.strip("<>\"'")) for target in LINK.findall(markdown))
    return {posixpath.normpath(unquote(re.split("[?#]", target)[0])) for target in targets}


def _mentions(text: str, name: str) -> bool:
    whole_name = re.compile(rf"(?<![\w-]){re.escape(name)}(?![\w-])")
    return bool(whole_name.search(text) or whole_name.search(unquote(html.unescape(text))))
