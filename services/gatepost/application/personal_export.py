"""The use case for exporting all that is held about a plate or a holder, as a ZIP file."""

from collections.abc import Iterable, Iterator
from dataclasses import replace
from io import RawIOBase
from typing import Any
from uuid import UUID
from zipfile import ZIP_DEFLATED, ZipFile

from pydantic_core import to_json

from gatepost.application.personal_data import find_all, in_the_trail
from gatepost.application.site import Site
from gatepost.application.spreadsheets.decisions import decision_rows
from gatepost.application.spreadsheets.sheet import csv_lines
from gatepost.domain.personal_data import Holdings, Subject
from gatepost.platform.errors import NotFound
from gatepost.storage.audit import audit
from gatepost.storage.decisions import records_of
from gatepost.storage.personal_data import Records
from gatepost.storage.personal_export import exported_rows

_IMAGES = {"picture": ("jpeg", "pictures/{decision}.jpg"), "sample": ("png", "crops/{decision}-{id.hex:.8}.png")}
"""The tables of images, each with the column that becomes a file and that file's name."""


def export_all(site: Site, subject: Subject, by: str) -> Iterator[bytes]:
    """Audits an export, and returns its file in pieces. A holder's has nothing from their plates' other holders."""
    records, holdings = find_all(site, replace(subject, plates=()) if subject.holder else subject)
    if not (records or holdings.notes):
        raise NotFound("Nothing is held about this plate.")
    with site.transaction() as transaction:
        audit(transaction, by, detail=", ".join(holdings.in_words), **in_the_trail(subject, "exported"))
    return _zipped(_files(site, records, holdings, subject.holder.id if subject.holder else None))


def _files(site: Site, records: Records, holdings: Holdings, holder: UUID | None) -> Iterator[tuple[str, bytes]]:
    """Yields each file's name and content. No transaction stays open while the caller is busy."""

    def rows(table: str, keys: Iterable[tuple[Any, ...]]) -> list[dict[str, Any]]:
        with site.transaction() as transaction:
            return exported_rows(transaction, table, keys, holder)

    yield "summary.json", to_json(holdings, indent=2)
    with site.transaction() as transaction:
        found = records_of(transaction, (key for (key,) in records.get("decision", ())))
    passages = sorted((each.as_decision() for each in found), key=lambda each: each.time)
    yield "passages.csv", "".join(csv_lines(decision_rows(passages, site.settings.time_zone))).encode()
    for table, keys in records.items():
        if table in _IMAGES:
            column, name = _IMAGES[table]
            yield from ((name.format(**row), row[column]) for key in keys for row in rows(table, [key]))
        else:
            yield f"records/{table}.json", to_json(rows(table, sorted(keys)), indent=2)


class _Pipe(RawIOBase):
    """A file that keeps what is written to it only until that is taken."""

    def __init__(self) -> None:
        self._written = bytearray()

    def write(self, data: Any) -> int:
        self._written += data
        return len(data)

    def take(self) -> bytes:
        taken, self._written = self._written, bytearray()
        return bytes(taken)


def _zipped(files: Iterable[tuple[str, bytes]]) -> Iterator[bytes]:
    pipe = _Pipe()
    with ZipFile(pipe, "w", ZIP_DEFLATED) as archive:
        for name, content in files:
            archive.writestr(name, content)
            yield pipe.take()
    yield pipe.take()
