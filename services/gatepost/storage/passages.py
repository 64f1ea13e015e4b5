"""A lane's passages in the database. Each is parsed once, however many frames read it."""

from contextlib import suppress
from uuid import UUID

from sqlalchemy import bindparam, delete, insert, update
from sqlmodel import col, select

from gatepost.domain.passages.passage import Passage
from gatepost.storage.database import Transaction
from gatepost.storage.prepared import KEYS, run
from gatepost.storage.tables import PassageRow

MAX_PARSED = 256
"""How many parsed passages a process keeps. Chosen by judgement."""
_OF_CAMERAS = select(PassageRow.id, PassageRow.state).where(col(PassageRow.camera).in_(KEYS))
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


def stored_passages(transaction: Transaction, cameras: list[str]) -> dict[UUID, Passage]:
    """Returns the passages that began at these cameras."""
    found = {}
    for key, text in run(transaction, _OF_CAMERAS, keys=cameras):
        known = _parsed.get(key)
        found[key] = known[1] if known and known[0] == text else _cache(key, text, Passage.model_validate_json(text))
    return found


def save_passage(transaction: Transaction, passage: Passage, new: bool) -> None:
    key, text = passage.id, passage.model_dump_json(exclude_defaults=True)
    if new:
        run(transaction, _INSERT, id=key, camera=passage.first_camera, state=text)
    else:
        run(transaction, _UPDATE, key=key, state=text)
    _cache(key, text, passage)


def drop_passage(transaction: Transaction, key: UUID) -> None:
    run(transaction, _DELETE, key=key)
    _parsed.pop(key, None)


def cameras_with_passages(transaction: Transaction) -> set[str]:
    return set(transaction.exec(select(PassageRow.camera)))
