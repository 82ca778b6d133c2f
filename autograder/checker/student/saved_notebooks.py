"""An assignment's folder as it was last saved, read by the code that the grader uses."""

import itertools
import tempfile
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from pathlib import Path, PurePosixPath

from ..work.checkpoints import checkpoint_of
from ..work.clutter import is_clutter, may_hold_a_secret
from ..work.listed_files import listed_patterns
from ..work.master import Master
from ..work.match_notebooks import Matcher, versions_in
from ..work.own_files import code_in, paths_above, used_entries
from ..work.read_notebook import NotANotebook, SubmittedCell, read_cells
from ..work.unread_files import UnreadFile, version_of
from ..work.versions import EARLIER_ZIPS, Version
from .edition import Edition
from .find_notebooks import (
    HAND_IN_ZIP,
    Stamp,
    better_checkpoint,
    is_notebook,
    stamps,
    stamps_everywhere,
    unpack,
    zipped_notebooks,
)

MAX_FILES, MAX_MB = 1000, 100  # of the student's own modules and data, together
MAX_FOLDERS = 20  # in each folder that the code names


@dataclass(frozen=True)
class SavedNotebook:
    content: bytes
    saved_at: float
    cells: list[SubmittedCell]
    kept_in: str = ""  # the zip or checkpoint, if the notebook's name is not that of a file


class SavedFolder:
    """With `everywhere`, it has every notebook that the grader would find in a zip of the folder.

    Without, it has just those that are beside the checker, one of which is open.
    """

    def __init__(self, path: Path, edition: Edition, everywhere: bool = False) -> None:
        self.path, self.edition = path, edition
        self.stamps, zips = stamps_everywhere(path) if everywhere else (stamps(path), {})
        self._subfolders: dict[str, SavedFolder] = {}
        self._unpacked: dict[str, tempfile.TemporaryDirectory[str]] = {}  # by the zip's name
        self.notebooks: dict[str, SavedNotebook] = {}
        for name, stamp in self.stamps.items():
            with suppress(OSError):
                self._add(name, (path / name).read_bytes(), stamp)
                if everywhere and (checkpoint := better_checkpoint(path, name)):
                    beside = PurePosixPath(name).with_name(checkpoint.name)
                    self._add(str(beside), checkpoint.read_bytes(), stamp, str(checkpoint_of(name)))
        for name in sorted(zips.keys() - {*edition.supplied}):
            for inner, content in _with_answers(zipped_notebooks(path / name), edition.masters):
                self._add(f"{name}/{inner}", content, zips[name], name)
        submitted = {name: saved.cells for name, saved in self.notebooks.items()}
        self.matcher = Matcher(edition.masters, submitted)
        self._code = "\n".join(cell.code for cells in submitted.values() for cell in cells)

    def _add(self, name: str, content: bytes, stamp: Stamp, kept_in: str = "") -> None:
        with suppress(NotANotebook):
            saved = SavedNotebook(content, stamp[0] / 1e9, read_cells(content), kept_in)
            self.notebooks.setdefault(name, saved)

    def folder_of(self, file: str) -> Path:
        """Where a notebook's neighbours are. A zip is unpacked into a temporary folder."""
        archive, parent = self.notebooks[file].kept_in, PurePosixPath(file).parent
        if not archive.lower().endswith(".zip"):
            return self.path / parent
        is_new = archive not in self._unpacked
        if is_new:
            self._unpacked[archive] = tempfile.TemporaryDirectory(ignore_cleanup_errors=True)
        top = Path(self._unpacked[archive].name)
        if is_new:
            unpack(self.path / archive, top / archive, MAX_FILES, MAX_MB * 2**20)
        (top / parent).mkdir(parents=True, exist_ok=True)
        return top / parent

    def is_damaged(self, master: Master) -> bool:
        return f"{master.name}.ipynb" in self.stamps.keys() - self.notebooks.keys()

    def versions(self, master: Master) -> list[Version]:
        def beside(file: str) -> frozenset[tuple[str, bytes]]:
            """Equal notebooks in two folders differ if the files that they use there do."""
            if not any("/" in name for name in self.matcher.files_of(master)):
                return frozenset()
            return frozenset(
                (name, (home.path / name).read_bytes())
                for _, home, versions in self.homes([self.matcher.version(master, file)])
                for name in home.own_files(versions)[0]
            )

        return self.matcher.versions(master, not self.is_damaged(master), beside)

    def homes(self, versions: Iterable[Version]) -> list[tuple[str, "SavedFolder", list[Version]]]:
        """Where these notebooks find their files: in this folder, or in their own subfolder.

        Each folder comes with its prefix, such as `final/`, and the notebooks that it serves.
        """
        versions = list(versions)
        inside: dict[str, list[Version]] = {}
        for version in versions:
            subfolder, slash, name = version.file.rpartition("/")
            if slash:
                inside.setdefault(f"{subfolder}/", []).append(replace(version, file=name))
        for prefix in inside.keys() - self._subfolders.keys():
            path = self.folder_of(prefix + inside[prefix][0].file)
            self._subfolders[prefix] = SavedFolder(path, self.edition)
        return [("", self, versions), *((p, self._subfolders[p], v) for p, v in inside.items())]

    def missing_message(self, master: Master) -> str:
        """The message for a notebook of which no version was found."""
        if self.is_damaged(master):
            why = "cannot be read as a notebook. Open it and save it again, or restore a copy."
        else:
            why = "is not in this folder. Move it here, or its exercises will not count."
        return f"`{master.name}.ipynb` {why}"

    def unread_work(self) -> dict[str, list[UnreadFile]]:
        """By master, the damaged notebooks and the unused scripts that may hold answers."""
        notebooks = [saved.cells for saved in self.notebooks.values()]
        scripts = {path.name for path in self.path.glob("[!.]*.py") if path.stem != "checker"}
        code = [cell.code for cells in notebooks for cell in cells]
        scripts -= used_entries(code, scripts, self._modules_in)
        names = (self.stamps.keys() - self.notebooks.keys()) | scripts
        found: dict[str, list[UnreadFile]] = {master.name: [] for master in self.edition.masters}
        for name in sorted(names - {*self.edition.supplied, *self.edition.students_own}):
            try:
                read_cells(data := (self.path / name).read_bytes())
            except OSError:
                continue
            except NotANotebook as kind:
                file = UnreadFile(name, data, str(kind))
                for master in version_of(file, self.edition.masters, notebooks):
                    found[master.name].append(file)
        return found

    def own_files(self, versions: Iterable[Version]) -> tuple[list[str], list[str]]:
        """The student's files that these notebooks use, and those that are over the limit."""
        versions = list(versions)
        used = self._used(versions) | {*self.edition.students_own}
        entries = sorted(used, key=lambda entry: (not entry.endswith(".py"), entry))
        entries += [*self._above(versions), *self._listed(versions, used)]
        taken: list[str] = []
        left_out, size = [], 0
        for entry in entries:
            names, entry_size = [], 0
            for path in self._files_in(entry):
                name = path.relative_to(self.path).as_posix()
                if name not in self.edition.supplied and name not in taken:
                    names.append(name)
                    entry_size += path.stat().st_size
                if len(taken) + len(names) > MAX_FILES or size + entry_size > MAX_MB * 2**20:
                    left_out.append(top_name(entry))
                    break
            else:
                taken, size = taken + names, size + entry_size
        return taken, list(dict.fromkeys(left_out))

    def place(self, own_files: Iterable[str]) -> str:
        """The folder that the notebooks need in a copy or a zip, for files above them to fit."""
        depth = max((name.count("../") for name in own_files), default=0)
        return "".join(f"{name}/" for name in self.path.resolve().parts[-depth:]) if depth else ""

    def own_folders(self, versions: Iterable[Version]) -> list[str]:
        """The folders that these notebooks use or write in, which may have no file to pack."""
        tops = (self.path / entry for entry in self._used(versions, with_outputs=True))
        folders = (
            path.relative_to(self.path)
            for top in sorted(tops)
            for path in itertools.islice(top.glob("**/"), MAX_FOLDERS)
        )
        return [path.as_posix() for path in folders if not any(map(is_clutter, path.parts))]

    def private_files(self, versions: Iterable[Version]) -> list[str]:
        """What these notebooks use but is never packed, since it may hold a password."""
        hidden = (entry for entry in self._used(versions) if entry.startswith("."))
        return sorted(entry for entry in hidden if self._is_private(self.path / entry))

    def _used(self, versions: Iterable[Version], with_outputs: bool = False) -> set[str]:
        code = [part.code for each in versions for part in each.rebuilt.parts if part.own]
        entries = {path.name for path in self.path.iterdir() if path.stem != "checker"}
        entries -= {f"{master.name}.ipynb" for master in self.edition.masters}
        return used_entries(code, entries, self._modules_in, with_outputs)

    def _above(self, versions: Iterable[Version]) -> list[str]:
        """What the code names outside this folder, but not a folder that holds this one."""
        versions = [each for each in versions if "/" not in each.file]
        code = [part.code for each in versions for part in each.rebuilt.parts if part.own]
        here = self.path.resolve()
        paths = {name: (here / name).resolve() for name in sorted(paths_above(code))}
        return [
            name
            for name, path in paths.items()
            if name.count("../") < len(here.parents)
            if not (path.is_relative_to(here) or here.is_relative_to(path))
        ]

    def _listed(self, versions: Iterable[Version], used: set[str]) -> list[str]:
        """The other files that the code finds by a pattern or a listing, smallest first."""
        code = [part.code for each in versions for part in each.rebuilt.parts if part.own]
        code += [source for entry in used for source in self._modules_in(entry)]
        skipped = {*used, "checker", "checker.py", "checker.zip", EARLIER_ZIPS}
        sizes = {}
        for pattern in listed_patterns(code):
            for path in self.path.glob(pattern):
                name = path.relative_to(self.path)
                is_hidden = any(part.startswith(".") or is_clutter(part) for part in name.parts)
                is_work = is_notebook(path.name) or path.match(HAND_IN_ZIP)
                if path.is_file() and not (is_hidden or is_work or name.parts[0] in skipped):
                    sizes[name.as_posix()] = path.stat().st_size
        names = sorted(sizes.keys() - {*self.edition.supplied}, key=lambda n: (sizes[n], n))
        return names[: MAX_FILES + 1]  # one more than fits, so that the limit is reported

    def _is_private(self, path: Path) -> bool:
        parts = [part for part in path.relative_to(self.path).parts if part != ".."]
        if any(map(is_clutter, parts)):
            return True
        if not (path.is_file() and any(part.startswith(".") for part in parts)):
            return False
        with path.open("rb") as file:
            return may_hold_a_secret(path.name, file.read(2**16))

    def _files_in(self, entry: str) -> Iterator[Path]:
        top = self.path / entry
        for path in top.rglob("*") if top.is_dir() else [top]:
            # A folder may hold old copies of the notebooks, which would be graded as versions.
            is_copy = path != top and is_notebook(path.name) and path.stem not in self._code
            if path.is_file() and not is_copy and not self._is_private(path):
                yield path

    def _modules_in(self, entry: str) -> Iterator[str]:
        for path in itertools.islice(self._files_in(entry), MAX_FILES):
            if path.suffix in (".py", ".ipynb"):
                yield from code_in(path.name, path.read_bytes())


def _with_answers(files: Mapping[str, bytes], masters: Sequence[Master]) -> list[tuple[str, bytes]]:
    """The zip that the assignment came in has only blank notebooks, which are not worth a word."""
    versions = versions_in(files, masters)
    return [(name, files[name]) for name, version in versions.items() if version.rebuilt.answered]


def top_name(path: str) -> str:
    """How a message names a file: by its first folder, unless it is above the notebooks."""
    return path if path.startswith("../") else path.partition("/")[0]
