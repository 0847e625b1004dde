"""Tables of numbers, as programs and spreadsheets save them."""

import csv
import os
import re
from dataclasses import dataclass
from pathlib import Path

from slipcheck.sources.project import PROJECT_MARKS
from slipcheck.sources.reading import UnreadableFileError, read_text
from slipcheck.sources.source import LINE_END

DELIMITERS = ("\t", ";", ",", "|", " ")
DECLARED_DELIMITER = re.compile(r'"?sep=(.)"?[,;\t]*', re.IGNORECASE)
# What programs and spreadsheets write where a computation failed. Such a row is a state, and never a title or a remark.
FAILURE = re.compile(r"(?i:[+-]?(?:nan|inf(?:inity)?)|n/a|null)|NA|#N/A|#[A-Z/0]+[!?]|#{3,}(?=[,;\t]|$)")
COMMENT = re.compile(r"\s*(?!#N/A|#[A-Z/0]+[!?]|#+[,;\t])[#%]+\s*")
NUMBER = re.compile(r"[+-]?(?:\d++\.?\d*+|\.\d+)(?:e[+-]?\d+)?")
GROUPED = {mark: re.compile(rf"[+-]?[1-9]\d{{0,2}}(?:\{mark}\d{{3}})+") for mark in ",."}
SPELLINGS = str.maketrans({"−": "-", "–": "-", "d": "e", **dict.fromkeys(" '’\u00a0\u202f\u2009")})
# How far down the header may stand, below titles and notes.
TITLE_ROWS = 50
Row = tuple[int, list[str]]  # its line in the file, and its cells


class TableError(Exception):
    """The table does not hold the numbers that are asked for. The message names the cause."""


@dataclass(frozen=True)
class Table:
    header: list[str]
    rows: list[Row]
    delimiter: str

    def columns(self, positions: list[int]) -> list[list[float]]:
        """For each row, the numbers at these positions. Raises TableError."""
        cells = [[_cell(row, at) for at in positions] for _, row in self.rows]
        mark = self._decimal_mark()
        found = []
        for (line, _), row in zip(self.rows, cells, strict=True):
            numbers = [_number(cell, mark) for cell in row]
            if None in numbers:
                at = numbers.index(None)
                what = f"`{row[at][:24]}`, which is not a real number," if row[at] else "no value"
                raise TableError(f"line {line} has {what} in the column `{self.header[positions[at]][:24]}`")
            found.append([number for number in numbers if number is not None])
        return found

    def _decimal_mark(self) -> str:
        """A file has one convention, so any cell that can be read in only one way settles it."""
        unsure = ""
        for line, row in self.rows:
            for cell in row:
                point, comma = _number(cell, "."), _number(cell, ",")
                if (point is None) != (comma is None):
                    return "," if point is None else "."
                if point != comma and ("," in cell or self.delimiter == ";"):
                    unsure = unsure or f"line {line} has `{cell}`, which may be {point:g} or {comma:g}"
        if unsure:
            raise TableError(f"{unsure}; save the file with a decimal point, commas between cells, and no digit groups")
        return "."


def _cell(row: list[str], at: int) -> str:
    return row[at] if at < len(row) else ""


def _number(cell: str, mark: str) -> float | None:
    text, other = cell.lower().translate(SPELLINGS), "," if mark == "." else "."
    if text[:1] + text[-1:] == "()":
        text = "-" + text[1:-1]
    elif text.endswith("-"):
        text = "-" + text[:-1]
    whole, found, fraction = text.partition(mark)
    if GROUPED[other].fullmatch(whole):
        whole = whole.replace(other, "")
    text = whole + "." * bool(found) + fraction
    if other in whole or not NUMBER.fullmatch(text) or abs(number := float(text)) == float("inf"):
        return None
    return number


def load_text(folder: Path, name: str) -> str:
    """Raises UnreadableFileError. The answer for a path outside the project is the same whether or not it exists."""
    marked = (own for own in (folder, *folder.parents) if any(os.path.lexists(own / mark) for mark in PROJECT_MARKS))
    project = next(marked, folder)
    if "\0" in name:
        raise UnreadableFileError("its name holds a NUL character")
    paths = [Path(os.path.realpath(base / name)) for base in (folder, project)]
    inside = [path for path in paths if path.is_relative_to(project)]
    if paths[0] not in inside:
        raise UnreadableFileError("it is outside the project")
    return read_text(next(filter(os.path.lexists, inside), paths[0]))


def read_table(text: str) -> Table:
    """The delimiter is the one under which a header stands over the most numbers. Raises TableError."""
    lines = LINE_END.split(text.rstrip("\x1a"))
    delimiters: tuple[str, ...] = DELIMITERS
    if declared := DECLARED_DELIMITER.fullmatch(lines[0].strip()):
        lines[0], delimiters = "", (declared[1],)
    best = max(delimiters, key=lambda delimiter: _fit(_table(lines[: 2 * TITLE_ROWS], delimiter)))
    table = _table(lines, best)
    if not table.header:
        raise TableError("it has no header row that names the columns" if table.rows else "it is empty")
    for line, row in table.rows:
        if len(row) > len(table.header):
            raise TableError(f"line {line} has {len(row)} cells, but the header names {len(table.header)}")
    return table


def _fit(table: Table) -> tuple[int, int]:
    rows = [row for _, row in table.rows if len(row) <= len(table.header) or not table.header]
    return sum(map(_is_numeric, (cell for row in rows for cell in row))), len(table.header) * (table.delimiter != " ")


def _is_numeric(cell: str) -> bool:
    return _number(cell, ".") is not None or _number(cell, ",") is not None or bool(FAILURE.fullmatch(cell))


def _table(lines: list[str], delimiter: str) -> Table:
    rows = _split(lines, delimiter)
    remarks = {line for line, _ in rows if COMMENT.match(lines[line - 1])}
    first = next((at for at, (line, row) in enumerate(rows) if line not in remarks and _is_data(row)), len(rows))
    above = [row for _, row in rows[:first] if not _is_units(row)]
    width = len(rows[first][1]) if first < len(rows) else 0
    wide = [row for row in above if len(row) >= width] or above[-1:]
    header = ([row for row in wide if not any(map(_is_numeric, row))] or wide or [[]])[-1]
    # A row that stands between the header and the first numbers is a state with something wrong in it.
    start = next((at + 1 for at in reversed(range(first)) if rows[at][1] is header), first)
    body = [(line, row) for line, row in rows[start:first] if not _is_units(row)] + rows[first:]
    body = [(line, row) for line, row in body if line not in remarks and row != header]
    while body and len(header) > 1 and len(body[-1][1]) == 1 and not _is_numeric(body[-1][1][0]):
        body.pop()
    return Table(header, body, delimiter)


def _is_data(row: list[str]) -> bool:
    """A title may have a number beside it, but a state has no fewer numbers than words."""
    numbers = sum(map(_is_numeric, row))
    return numbers > 0 and (2 * numbers > sum(map(bool, row)) or _is_numeric(row[0]))


def _is_units(row: list[str]) -> bool:
    return all(re.fullmatch(r"\[.*\]|\([^\d].*\)|[-=:]*", cell) for cell in row)


def _split(lines: list[str], delimiter: str) -> list[Row]:
    """The rows that hold anything, without their empty cells at the end. NumPy puts `#` before the header."""
    texts = (line[found.end() :] if (found := COMMENT.match(line)) else line for line in lines)
    spaced = (" ".join(text.split()) if delimiter == " " else text for text in texts)
    reader = csv.reader((text + "\n" for text in spaced), delimiter=delimiter, skipinitialspace=True)
    rows, line = [], 1
    try:
        for row in reader:
            cells = [cell.strip().strip("\ufeff\u200b") for cell in row]
            while cells and not cells[-1]:
                cells.pop()
            rows += [(line, cells)] * bool(cells)
            line = reader.line_num + 1
    except csv.Error as error:
        raise TableError(f"line {line} cannot be read: {error}") from None
    return rows
