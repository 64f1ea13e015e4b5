"""A camera's passages in the database. Each is parsed once, however many frames read it."""

from contextlib import suppress
from uuid import UUID

from sqlalchemy import bindparam, delete, insert, update
from sqlmodel import Session, col, select

from gatepost.domain.rules.passage import Passage
from gatepost.storage.prepared import run
from gatepost.storage.tables import PassageRow

MAX_PARSED = 256
_OF_CAMERA = select(PassageRow.id, PassageRow.state).where(PassageRow.camera == bindparam("camera"))
_INSERT = insert(PassageRow)
_UPDATE = update(PassageRow).where(col(PassageRow.id) == bindparam("key"))
_DELETE = delete(PassageRow).where(col(PassageRow.id) == bindparam("key"))

_parsed: dict[UUID, tuple[str, Passage]] = {}
"""Trusted only while the database holds the very same text, so it is right across replicas and rollbacks."""


def _note(key: UUID, text: str, passage: Passage) -> Passage:
    _parsed[key] = text, passage
    if len(_parsed) > MAX_PARSED:
        with suppress(KeyError, RuntimeError):  # Another thread is doing the same.
            del _parsed[next(iter(_parsed))]
    return passage


def stored_passages(session: Session, camera: str) -> dict[UUID, Passage]:
    """Shared: copy one before changing it."""
    found = {}
    for key, text in run(session, _OF_CAMERA, camera=camera):
        known = _parsed.get(key)
        found[key] = known[1] if known and known[0] == text else _note(key, text, Passage.model_validate_json(text))
    return found


def save_passage(session: Session, camera: str, key: UUID, passage: Passage, new: bool) -> None:
    text = passage.model_dump_json(exclude_defaults=True)
    if new:
        run(session, _INSERT, id=key, camera=camera, state=text)
    else:
        run(session, _UPDATE, key=key, state=text)
    _note(key, text, passage)


def drop_passage(session: Session, key: UUID) -> None:
    run(session, _DELETE, key=key)
    _parsed.pop(key, None)
