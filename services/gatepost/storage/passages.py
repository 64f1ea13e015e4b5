"""A camera's passages in the database. Each is parsed once, however many frames read it."""

from contextlib import suppress
from uuid import UUID

from sqlalchemy import bindparam, delete, insert, update
from sqlmodel import col, select

from gatepost.domain.rules.passage import Passage
from gatepost.storage.database import Transaction
from gatepost.storage.prepared import run
from gatepost.storage.tables import PassageRow

MAX_PARSED = 256
"""How many parsed passages a process keeps. Chosen by judgement."""
_OF_CAMERA = select(PassageRow.id, PassageRow.state).where(PassageRow.camera == bindparam("camera"))
_INSERT = insert(PassageRow)
_UPDATE = update(PassageRow).where(col(PassageRow.id) == bindparam("key"))
_DELETE = delete(PassageRow).where(col(PassageRow.id) == bindparam("key"))

_parsed: dict[UUID, tuple[str, Passage]] = {}
"""Parsed passages with their JSON. One is used only while the database holds the same text, so none is ever stale."""


def _cache(key: UUID, text: str, passage: Passage) -> Passage:
    _parsed[key] = text, passage
    if len(_parsed) > MAX_PARSED:
        with suppress(KeyError, RuntimeError):  # Another thread is doing the same.
            del _parsed[next(iter(_parsed))]
    return passage


def stored_passages(transaction: Transaction, camera: str) -> dict[UUID, Passage]:
    """Returns a camera's passages. They are shared with the cache, so copy one before changing it."""
    found = {}
    for key, text in run(transaction, _OF_CAMERA, camera=camera):
        known = _parsed.get(key)
        found[key] = known[1] if known and known[0] == text else _cache(key, text, Passage.model_validate_json(text))
    return found


def save_passage(transaction: Transaction, camera: str, key: UUID, passage: Passage, new: bool) -> None:
    text = passage.model_dump_json(exclude_defaults=True)
    if new:
        run(transaction, _INSERT, id=key, camera=camera, state=text)
    else:
        run(transaction, _UPDATE, key=key, state=text)
    _cache(key, text, passage)


def drop_passage(transaction: Transaction, key: UUID) -> None:
    run(transaction, _DELETE, key=key)
    _parsed.pop(key, None)


def cameras_with_passages(transaction: Transaction) -> set[str]:
    return set(transaction.exec(select(PassageRow.camera)))
