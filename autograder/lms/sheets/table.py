"""Read a CSV file however it was saved, and change one column without touching other bytes."""

import csv
import io
import re
import unicodedata
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

from bs4 import UnicodeDammit

from autograder.errors import UserError

MAX_MB = 50
SEPARATORS = ",;\t|"
BOM = "\ufeff"
# In this order, for a file with no byte-order mark. The last can round-trip any byte.
ENCODINGS = ["utf-8", "windows-1252", "iso-8859-1"]
WORKBOOKS = (b"PK\x03\x04", b"\xd0\xcf\x11\xe0")  # how .xlsx, .ods and binary .xls files start


@dataclass(frozen=True)
class SheetRow:
    line: int
    text: str  # exactly as saved, with its line ending
    cells: tuple[str, ...]

    def __getitem__(self, column: int | None) -> str:
        return self.cells[column] if column is not None and column < len(self.cells) else ""


@dataclass(frozen=True)
class SheetTable:
    path: Path
    separator: str
    rows: tuple[SheetRow, ...]
    encoding: str
    bom: bytes
    error: str  # why the rows end early, if they do

    def with_column(self, column: int, values: Mapping[int, str]) -> bytes:
        """The file with these cells, by line, replaced. Every other byte stays."""
        return self._encoded(
            self._rewritten(row, column, values[row.line]) if row.line in values else row.text
            for row in self.rows
        )

    def cut_down(
        self, rows: Iterable[SheetRow], kept: Sequence[int], column: int, values: Mapping[int, str]
    ) -> bytes:
        """The same, with only these rows, and only the `kept` columns beside that one."""
        columns = sorted({*kept, column})
        return self._encoded(
            self._rewritten(row, column, values.get(row.line), columns) for row in rows
        )

    def _rewritten(
        self, row: SheetRow, column: int, value: str | None, kept: Sequence[int] = ()
    ) -> str:
        pattern = re.compile(rf' *"[^"]*(?:""[^"]*)*"|[^{re.escape(self.separator)}\r\n]*')
        cells, end = [], -1
        for _ in row.cells:
            match = next(pattern.finditer(row.text, end + 1))
            cells.append(match[0])
            end = match.end()
        cells += [""] * (max([column, *kept]) + 1 - len(cells))
        if value is not None:
            quote = '"' if self.separator in value or cells[column].endswith('"') else ""
            cells[column] = f"{quote}{value}{quote}"
        cells = [cells[index] for index in kept] if kept else cells
        return self.separator.join(cells) + row.text[max(end, 0) :]

    def _encoded(self, texts: Iterable[str]) -> bytes:
        return self.bom + "".join(texts).encode(self.encoding)


def candidate_tables(path: Path) -> Iterable[SheetTable]:
    """The file split at each separator in turn. The right one gives a recognisable header."""
    if not path.is_file():
        raise UserError(f"{path} is not a file. Give the CSV file that the LMS exported.")
    if path.stat().st_size > MAX_MB * 2**20:
        raise UserError(f"{path} is over {MAX_MB} MB. Give the CSV file that the LMS exported.")
    data = path.read_bytes()
    if data.startswith(WORKBOOKS):
        raise UserError(
            f"{path} is a workbook, not a text file. Open it, save it as 'CSV UTF-8', and give "
            "that file. Or download the sheet from the LMS again, and give it as it comes."
        )
    decoded = UnicodeDammit(data, user_encodings=ENCODINGS)
    text, encoding = decoded.unicode_markup or "", decoded.original_encoding or "utf-8"
    if "\0" in text:
        line = text.count("\n", 0, text.index("\0")) + 1
        raise UserError(
            f"{path}, line {line} has a NUL character, so the file is damaged or is not text. "
            "Save it as 'CSV UTF-8', or download it again."
        )
    bom = data[: len(data) - len(text.encode(encoding))]
    lines = io.StringIO(text, newline="").readlines()
    declared = re.match(r'(?i)"?sep=([^\w"\r\n])', text)  # Excel's way to name the separator
    csv.field_size_limit(MAX_MB * 2**20)  # a cell may hold a whole essay
    for separator in declared[1] if declared else SEPARATORS:
        reader = csv.reader(lines, delimiter=separator, skipinitialspace=True, strict=True)
        rows, done, error = [], 0, ""
        try:
            for cells in reader:
                saved = "".join(lines[done : reader.line_num])
                rows.append(SheetRow(done + 1, saved, tuple(cell.strip() for cell in cells)))
                done = reader.line_num
        except csv.Error:
            error = f"{path}, line {done + 1}: a quotation mark is out of place. Fix that row."
        yield SheetTable(path, separator, tuple(rows), encoding, bom, error)


def without_decimals(cell: str) -> str:
    """A spreadsheet shows an id such as 101 as 101.0."""
    return re.sub(r"^(\d+)[.,]00?$", r"\1", cell)


def number(text: str) -> float | None:
    """A number with a decimal point or comma. None for the ambiguous 1,000 and 1.000."""
    text = unicodedata.normalize("NFKC", text)
    if re.fullmatch(r"-?[1-9]\d{0,2}([.,])\d{3}(?!\1)[.,]\d+", text):
        text = re.sub("[.,]", "", text, count=1)
    elif re.fullmatch(r"[1-9][.,]000", text):
        return None
    is_number = re.fullmatch(r"-?\d+([.,]\d+)?([eE][-+]\d\d?)?", text)
    return float(text.replace(",", ".")) if is_number else None
