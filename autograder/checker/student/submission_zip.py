"""Write the zip to hand in. An older zip may be the last copy of some work, and is then kept."""

import itertools
import zipfile
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path

from ..work.master import Master
from ..work.match_notebooks import versions_in
from ..work.versions import EARLIER_ZIPS
from .find_notebooks import UNREADABLE


def pack(path: Path, files: Mapping[str, bytes], masters: Sequence[Master]) -> str:
    """Returns a message for the student if the older zip was kept."""
    draft, note = path.with_name(f".{path.name}.new"), ""
    with zipfile.ZipFile(draft, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in files.items():
            archive.writestr(name, content)
    lost = list(dict.fromkeys(_losses(path, files, masters))) if path.exists() else []
    if lost:
        (path.parent / EARLIER_ZIPS).mkdir(exist_ok=True)
        names = (f"{EARLIER_ZIPS}/{path.stem}-{number}.zip" for number in itertools.count(1))
        name = next(name for name in names if not (path.parent / name).exists())
        path.rename(path.parent / name)
        note = (
            f"Your earlier zip is kept as `{name}`, because the new one does not have "
            f"{', '.join(lost)}."
        )
    draft.replace(path)
    return note


def _losses(path: Path, new: Mapping[str, bytes], masters: Sequence[Master]) -> Iterator[str]:
    try:
        with zipfile.ZipFile(path) as archive:
            old = {name: archive.read(name) for name in archive.namelist() if name[-1:] != "/"}
    except UNREADABLE:
        yield "the contents of the earlier one, which cannot be read"
        return
    before, now = versions_in(old, masters), versions_in(new, masters).values()
    for name, content in old.items():
        if name not in before:
            if content != new.get(name):
                yield f"the earlier `{name}`" if name in new else f"`{name}`"
        elif not (successors := [each for each in now if each.master == before[name].master]):
            yield f"`{name}`"
        else:
            texts = [text for successor in successors for _, text in successor.work]
            for cell_id, text in before[name].work:
                if not any(text in kept for kept in texts):
                    what = f"`{cell_id}`" if cell_id else "a cell of your own"
                    yield f"the earlier text of {what} in `{name}`"
