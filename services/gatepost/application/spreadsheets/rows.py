"""Reads the rows below a header, once the columns are settled."""

from collections import defaultdict
from zoneinfo import ZoneInfo

from gatepost.application.spreadsheets.columns import Column
from gatepost.application.spreadsheets.dates import DateOrder
from gatepost.application.spreadsheets.entries import MAX_TEXT_LENGTH, is_blocked, parse_entry
from gatepost.application.spreadsheets.fields import CONTACT, FIELDS, IGNORE, KEEP, STATUSES
from gatepost.application.spreadsheets.grid import NO_VALUE, Row, column_letters
from gatepost.application.spreadsheets.plate_cells import listed, plates_in
from gatepost.application.spreadsheets.words import is_error, is_placeholder
from gatepost.domain.registry import Entry

_OF_EACH_VEHICLE = ("make", "model", "vehicle_type")


class RowReader:
    """Turns a row into an entry for each of its plates."""

    def __init__(self, columns: dict[int, Column], order: DateOrder | None, zone: ZoneInfo) -> None:
        self.columns, self.order, self.zone = columns, order, zone
        self.places = defaultdict[str, list[int]](list)
        for at, column in columns.items():
            if column.use in FIELDS:
                self.places[column.use].append(at)
        self.own = {at: column.heading for at, column in columns.items() if column.use == KEEP}
        self.shortened: dict[str, None] = {}
        """The headings of the columns in which text was cut to the limit."""

    def entries(self, row: Row) -> list[Entry]:
        """Raises a ValueError that says what is wrong with the row."""
        self._refuse_failed_formulas(row)
        cells = {field: self._text(row, field, places) for field, places in self.places.items()}
        if len(cells["plate"]) > MAX_TEXT_LENGTH:
            raise ValueError(f"its plate is over {MAX_TEXT_LENGTH} characters")
        plates = plates_in(cells["plate"])
        own = {self.own[at]: self._cut(row, at) for at in row if at in self.own}
        entries = []
        for at, plate in enumerate(plates):
            lists = {field: listed(cells.get(field, "")) for field in _OF_EACH_VEHICLE if len(plates) > 1}
            its = {field: items[at] for field, items in lists.items() if len(items) == len(plates)}
            entry = parse_entry(cells | its | {"plate": plate}, self.order, self.zone)
            entries.append(entry | {"extra": dict(own)} if self.own else entry)
        return entries

    def plate_cell(self, row: Row) -> str:
        """The plates of all plate columns as one cell."""
        texts = [row[at] for at in self.places["plate"] if at in row]
        if len(texts) > 1:
            texts = [text for text in texts if not is_placeholder(text)] or texts[:1]
        return "\n".join(texts)

    def _text(self, row: Row, field: str, places: list[int]) -> str:
        if len(places) == 1:
            return self._cut(row, places[0]) if field in CONTACT else row.get(places[0], "")
        texts = [row.get(at, "") for at in places]
        if field in STATUSES:  # The column that blocks wins.
            return max(texts, key=lambda text: (None, False, True).index(is_blocked(field, text)))
        return self.plate_cell(row) if field == "plate" else " ".join(texts)

    def _cut(self, row: Row, at: int) -> str:
        text = " ".join(row.get(at, "").split())
        if len(text) > MAX_TEXT_LENGTH:
            self.shortened[self.columns[at].heading] = None
        return text[:MAX_TEXT_LENGTH]

    def _refuse_failed_formulas(self, row: Row) -> None:
        """An error may stand in a column that has no bearing on access, but a missing result may hide anything."""
        failed = [at for at, text in row.items() if text[0] in "#E" and at in self.columns and is_error(text)]
        for at in failed:
            column = self.columns[at]
            where = f"column {column_letters(at)} ({column.heading})"
            if row[at] == NO_VALUE and column.use != IGNORE:
                raise ValueError(f"{where} is a formula with no value; open the file in a spreadsheet and save it")
            if column.use not in (KEEP, IGNORE, "holder", "email", "phone"):
                raise ValueError(f"{where} shows the error {row[at]}")
