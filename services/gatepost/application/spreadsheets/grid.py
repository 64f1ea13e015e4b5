"""A sheet as rows of text. Blank cells and rows are not held, so memory stays in step with the file."""

import re
from bisect import bisect_left, bisect_right
from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import NamedTuple

from gatepost.platform.errors import UserError

Row = dict[int, str]
"""The cells that are not blank, by their column, which counts from 0."""
MAX_ROWS = 500_000
"""The most rows below the header that hold something. Chosen by judgement, like the limits below."""
MAX_CELLS = 25_000_000
"""The most cells that hold something. Merged and repeated cells could otherwise make a small file huge."""
HEADER_WITHIN = 50
"""How many rows from the top are searched for the header."""
NO_VALUE = "#NO VALUE!"
"""Stands for a formula that was saved without its result."""
_ESCAPED = re.compile(r"^'(?='*\s*[=+\-@])")
_UNSTORABLE = re.compile("[\0\ud800-\udfff]")
"""A workbook can hold these characters, but a database cannot."""


class Merge(NamedTuple):
    """A block of merged cells, with its last row and column included."""

    top: int
    left: int
    bottom: int
    right: int


@dataclass
class Sheet:
    """The rows by their number, which counts from 1."""

    name: str = ""
    rows: dict[int, Row] = field(default_factory=dict)
    hidden: set[int] = field(default_factory=set)
    """The rows that are hidden, by hand or by a filter."""
    spanned: set[int] = field(default_factory=set)
    """The rows in which cells are merged sideways."""
    widths: dict[int, int] = field(default_factory=dict)
    """For delimited text, how many cells each row has, with its blank ones."""
    open_row: int | None = None
    """For delimited text, the last row if no line break ends it."""
    cell_count: int = 0

    def add(self, number: int, cells: Iterable[tuple[int, str]], hidden: bool = False) -> None:
        """Adds a row, unless it is blank. It loses the apostrophes that an export puts before formulas."""
        stripped = ((at, text) for at, cell in cells if (text := _UNSTORABLE.sub("", cell).strip()))
        if row := {at: _ESCAPED.sub("", text) if text[0] == "'" else text for at, text in stripped}:
            self.rows[number] = row
            self._count(len(row))
            if hidden:
                self.hidden.add(number)
            if len(self.rows) > MAX_ROWS + HEADER_WITHIN:
                raise too_many_rows()

    def spread(self, merges: list[Merge]) -> None:
        """Gives each merged block's text to all of its cells, in those rows and columns that hold something."""
        if not merges:
            return
        numbers, columns = sorted(self.rows), sorted({at for row in self.rows.values() for at in row})
        for top, left, bottom, right in merges:
            if text := self.rows.get(top, {}).get(left):
                down = numbers[bisect_left(numbers, top) : bisect_right(numbers, bottom)]
                across = dict.fromkeys(columns[bisect_left(columns, left) : bisect_right(columns, right)], text)
                self._count(len(down) * len(across))
                for number in down:
                    self.rows[number].update(across)
                if len(across) > 1:
                    self.spanned.update(down)

    def _count(self, cells: int) -> None:
        self.cell_count += cells
        if self.cell_count > MAX_CELLS:
            raise UserError(f"The file is over the limit of {MAX_CELLS:,} filled cells.")


def too_many_rows() -> UserError:
    return UserError(f"The file is over the limit of {MAX_ROWS:,} rows.")


def column_letters(at: int) -> str:
    """A column's name in a spreadsheet, such as A or AB."""
    return (column_letters(at // 26 - 1) if at >= 26 else "") + chr(ord("A") + at % 26)
