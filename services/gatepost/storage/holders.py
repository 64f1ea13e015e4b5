"""Holders in the database."""

from collections.abc import Collection, Sequence
from uuid import UUID

from sqlalchemy import ColumnElement, bindparam, delete, insert, tuple_, update
from sqlmodel import col, or_, select

from gatepost.domain.holders import Holder
from gatepost.domain.names import caseless, text_key
from gatepost.domain.registry import Change, Entry
from gatepost.platform.errors import NotFound
from gatepost.storage.database import Transaction, batches
from gatepost.storage.prepared import run, run_many
from gatepost.storage.registry_tables import HolderRow
from gatepost.storage.tables import RegistrationRow

_ALL = select(*(getattr(HolderRow, name) for name in Holder.model_fields))
_UPDATE = update(HolderRow).where(col(HolderRow.id) == bindparam("key"))
_RENAME = update(RegistrationRow).where(
    col(RegistrationRow.holder_id) == bindparam("key"), col(RegistrationRow.holder) == bindparam("was")
)


def stored_holders(
    transaction: Transaction, name: str | None = None, keys: Collection[UUID] | None = None
) -> dict[UUID, Entry]:
    """Returns all holders, or with `keys` those and the holders of one name, as an import compares them."""
    wanted = or_(col(HolderRow.id).in_(keys or ()), HolderRow.name_key == text_key(name or ""))
    query = _ALL if keys is None else _ALL.where(wanted)
    return {row.id: row._asdict() for row in run(transaction, query.order_by("id"))}


def get_holder(transaction: Transaction, key: UUID) -> Holder:
    if (row := run(transaction, _ALL.where(HolderRow.id == key)).first()) is None:
        raise NotFound("There is no such holder.")
    return Holder(**row._asdict())


def mentions(text: str) -> ColumnElement[bool]:
    """Returns the condition that a holder's name or details contain a text."""
    return col(HolderRow.search_text).contains(caseless(text), autoescape=True)


def search_holders(transaction: Transaction, text: str, after: UUID | None, limit: int) -> list[Holder]:
    """Returns the holders whose name or details contain the text, in order of name."""
    order = col(HolderRow.name_key), col(HolderRow.id)
    query = _ALL.where(mentions(text)).order_by(*order).limit(limit)
    if after:
        query = query.where(tuple_(*order) > (text_key(get_holder(transaction, after).name), after))
    return [Holder(**row._asdict()) for row in run(transaction, query)]


def _columns(holder: Entry) -> Entry:
    texts = filter(None, (holder[name] for name in ("name", "reference", "email", "phone", "note")))
    return holder | {"name_key": text_key(holder["name"]), "search_text": caseless("\n".join(texts))}


def save_holders(transaction: Transaction, changes: Sequence[Change]) -> None:
    """Adds and updates holders. A new name goes to those of their registrations that gave the old one."""
    run_many(transaction, insert(HolderRow), (_columns(each.new) for each in changes if each.new and not each.old))
    updated = [(each.old, each.new) for each in changes if each.old and each.new]
    run_many(transaction, _UPDATE, (_columns(new) | {"key": old["id"]} for old, new in updated))
    renamed = (
        {"key": new["id"], "was": old["name"], "holder": new["name"]}
        for old, new in updated
        if old["name"] != new["name"]
    )
    run_many(transaction, _RENAME, renamed)


def delete_holders(transaction: Transaction, keys: Sequence[UUID]) -> None:
    for batch in batches(keys):
        run(transaction, delete(HolderRow).where(col(HolderRow.id).in_(batch)))
