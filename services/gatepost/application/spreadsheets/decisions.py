"""Turns decisions into the rows of an export."""

from collections.abc import Iterable, Iterator
from zoneinfo import ZoneInfo

from gatepost.domain.decision import Decision

HEADINGS = [
    "time",
    "gate",
    "camera",
    "direction",
    "outcome",
    "reasons",
    "plate",
    "corrected_plate",
    "registration",
    "permit",
    "make",
    "model",
    "vehicle_type",
    "barrier",
    "guard",
    "note",
    "id",
    "typed_plate",
    "holder",
]


def decision_rows(decisions: Iterable[Decision], zone: ZoneInfo) -> Iterator[list[object]]:
    """Yields a header and then one row for each decision, with its time on the site's clock."""
    yield [*HEADINGS]
    for each in decisions:
        yield [
            each.time.astimezone(zone).isoformat(" ", "seconds"),
            *(each.gate, each.camera, each.direction, each.outcome, " ".join(each.reasons)),
            *(each.plate and each.plate.text, each.corrected_plate, each.registration),
            each.permit and each.permit.design,
            *((each.make_model.make, each.make_model.model) if each.make_model else (None, None)),
            *(each.vehicle and each.vehicle.type, each.barrier),
            *((each.answer.by, each.answer.note) if each.answer else (None, None)),
            *(each.id, each.shown_plate, each.holder),
        ]
