"""Reads a list of recorded frames: each one's file, camera and time."""

from datetime import datetime
from pathlib import Path
from typing import NamedTuple
from zoneinfo import ZoneInfo

from gatepost.application.spreadsheets.dates import DateOrder, order_shown, parse_instant
from gatepost.application.spreadsheets.sheet import MAX_BYTES, Row, read_sheet
from gatepost.domain.names import name_key
from gatepost.platform.errors import UserError

HEADINGS = ("file", "camera", "time")


class ListedFrame(NamedTuple):
    """One row of the list."""

    path: Path
    camera: str
    time: datetime


def _is_header(row: Row) -> bool:
    return {*HEADINGS} <= {*map(name_key, row)}


def read_frame_list(path: Path, zone: ZoneInfo, order: DateOrder | None) -> list[ListedFrame]:
    """Returns the frames in the order of their rows. Their files are relative to the list."""
    with path.open("rb") as file:
        sheet = read_sheet(file.read(MAX_BYTES + 1), _is_header)
    if not sheet:
        raise UserError(f"{path} has no header row with the columns {', '.join(HEADINGS)}.")
    header = sheet[0][1]
    columns = [[*map(name_key, header)].index(each) for each in HEADINGS]
    rows = {number: [(row + [""] * len(header))[at] for at in columns] for number, row in sheet[1:] if row != header}
    if not rows:
        raise UserError(f"{path} lists no frames.")
    order, frames = order or order_shown(time for *_, time in rows.values()), []
    for number, cells in rows.items():
        name, camera, time = cells
        try:
            if not all(cells):
                raise ValueError(f"it has no {HEADINGS[cells.index('')]}")
            frames.append(ListedFrame(path.parent / name.replace("\\", "/"), camera, parse_instant(time, order, zone)))
        except ValueError as error:
            raise UserError(f"Row {number} of {path}: {error}") from None
    return frames
