"""Turns registrations into the rows that an import reads back unchanged."""

from collections.abc import Iterator, Mapping, Sequence
from uuid import UUID

from gatepost.application.spreadsheets.entries import MAX_TEXT_LENGTH
from gatepost.domain.holders import Holder
from gatepost.domain.imports.differences import as_cell
from gatepost.domain.imports.holders import DETAILS
from gatepost.domain.registry import DEFAULT_SOURCE, STAFF
from gatepost.domain.rules.context import Registration
from gatepost.domain.rules.issued_permits import is_void

COLUMNS = ("plate", "holder", "make", "model", "permit", "group", "valid_from", "valid_until", "status", "vehicle_type")
"""The columns of every export. Others follow only if the site uses them."""
Cells = dict[str, str | None]


def as_cells(registration: Registration) -> Cells:
    """Returns the fields that every registration has."""
    fields = dict(registration) | {"plate": registration.typed_plate}
    fields["status"] = "blocked" if registration.blocked else "active"
    return {name: as_cell(fields, name) for name in COLUMNS}


def _permit_rows(registration: Registration, own: Cells) -> Iterator[Cells]:
    """Yields a row for each permit, after one for the registration's own terms unless its one permit has the same."""
    rows = [
        {name: as_cell(dict(each), name) for name in ("valid_from", "valid_until", "max_on_site")}
        | {"permit": each.design, "permit_serial": each.serial}
        for each in registration.permits
        if not is_void(each, registration)
    ]
    if len(rows) != 1 or any(own[name] != rows[0][name] for name in ("permit", "valid_from", "valid_until")):
        yield {}
    yield from rows


def exported_rows(registrations: Sequence[Registration], holders: Mapping[UUID, Holder]) -> Iterator[list[str | None]]:
    """Yields a header and then the rows of each registration."""
    details = {
        column: name for column, name in DETAILS.items() if any(getattr(each, name) for each in holders.values())
    }
    permits = ["permit_serial", "max_on_site"] if any(each.permits for each in registrations) else []
    extra = list(dict.fromkeys(name for each in registrations for name in each.extra))
    sources = ["gatepost_sources"] * any({*each.sources} - {DEFAULT_SOURCE, STAFF} for each in registrations)
    columns = [*COLUMNS, *details, *permits, *sources]
    yield [*columns, *extra]
    for each in registrations:
        own, holder = as_cells(each), holders.get(each.holder_id) if each.holder_id else None
        own |= {column: getattr(holder, name, None) for column, name in details.items()}
        own["gatepost_sources"] = ", ".join(each.sources)[:MAX_TEXT_LENGTH]
        for permit in _permit_rows(each, own):
            yield [*map((own | permit).get, columns), *map(each.extra.get, extra)]
