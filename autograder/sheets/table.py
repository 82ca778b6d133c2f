"""CSV files: one that a person saved, changed only where asked, and one of our own."""

import csv
import io
import re
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

from autograder.errors import UserError

MAX_MB = 50
SEPARATORS = ",;\t|"
BOM = "\ufeff"
Value = str | float | None


@dataclass(frozen=True)
class Row:
    line: int
    text: str  # exactly as saved, with its line ending
    cells: tuple[str, ...]

    def __getitem__(self, column: int | None) -> str:
        return self.cells[column] if column is not None and column < len(self.cells) else ""


@dataclass(frozen=True)
class Table:
    path: Path
    separator: str
    rows: tuple[Row, ...]
    bom: str
    fault: str  # why the rows end early, if they do

    def with_column(self, column: int, values: Mapping[int, str]) -> bytes:
        """The file with these cells, by line, replaced. Every other byte stays."""
        separator = re.escape(self.separator)
        cell = re.compile(rf' *"[^"]*(?:""[^"]*)*"|[^{separator}\r\n]*')
        texts = [self.bom]
        for row in self.rows:
            if (value := values.get(row.line)) is None:
                texts.append(row.text)
                continue
            body = row.text.rstrip("\r\n")
            text = body + self.separator * (column + 1 - len(row.cells)) + row.text[len(body) :]
            start, end = 0, -1
            for _ in range(column + 1):
                start = end + 1
                end = next(cell.finditer(text, start)).end()
            quote = '"' if self.separator in value or text[start:end].endswith('"') else ""
            texts.append(f"{text[:start]}{quote}{value}{quote}{text[end:]}")
        return "".join(texts).encode()


def readings(path: Path) -> Iterable[Table]:
    """The file split at each separator in turn. The right one is that which shows a header."""
    if not path.is_file():
        raise UserError(f"{path} is not a file. Give the CSV file that the LMS exported.")
    if path.stat().st_size > MAX_MB * 2**20:
        raise UserError(f"{path} is over {MAX_MB} MB. Give the CSV file that the LMS exported.")
    try:
        text = path.read_bytes().decode()
    except UnicodeDecodeError:
        raise UserError(
            f"{path} is not text in UTF-8. Save it as 'CSV UTF-8', or download it again "
            "(in Blackboard, with 'Comma' as the delimiter)."
        ) from None
    lines = io.StringIO(text.removeprefix(BOM), newline="").readlines()
    csv.field_size_limit(MAX_MB * 2**20)  # Moodle puts whole essays in a cell
    for separator in SEPARATORS:
        reader = csv.reader(lines, delimiter=separator, skipinitialspace=True, strict=True)
        rows, done, fault = [], 0, ""
        try:
            for cells in reader:
                saved = "".join(lines[done : reader.line_num])
                rows.append(Row(done + 1, saved, tuple(cell.strip() for cell in cells)))
                done = reader.line_num
        except csv.Error:
            fault = f"{path}, line {done + 1}: a quotation mark is out of place. Mend that row."
        yield Table(path, separator, tuple(rows), BOM if text.startswith(BOM) else "", fault)


def number(text: str) -> float | None:
    """A number with a decimal point or comma; None also for 1,000 and 1.000, which are both."""
    if re.fullmatch(r"-?[1-9]\d{0,2}([.,])\d{3}(?!\1)[.,]\d+", text):
        text = re.sub("[.,]", "", text, count=1)
    elif re.fullmatch(r"[1-9][.,]000", text):
        return None
    return float(text.replace(",", ".")) if re.fullmatch(r"-?\d+([.,]\d+)?", text) else None


def write_csv(rows: Iterable[Sequence[Value]]) -> str:
    """Text is quoted, and text that a spreadsheet would run as a formula gains an apostrophe."""
    out = io.StringIO()
    csv.writer(out, quoting=csv.QUOTE_NONNUMERIC).writerows(
        [f"'{v}" if isinstance(v, str) and re.match(r"\s*[-=+@]", v) else v for v in row]
        for row in rows
    )
    return out.getvalue()
