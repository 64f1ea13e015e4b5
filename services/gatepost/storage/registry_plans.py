"""Reads the registry in the form that a plan compares, and writes a plan's changes."""

from collections.abc import Collection, Iterator, Sequence
from uuid import UUID, uuid4

from sqlalchemy import bindparam, delete, insert, update
from sqlmodel import col, select

from gatepost.domain.imports.planning import key_of
from gatepost.domain.names import caseless
from gatepost.domain.plate_keys import match_key
from gatepost.domain.registry import Change, Entry, Plan, Stored
from gatepost.storage.database import Transaction, batches
from gatepost.storage.history_tables import AppearanceRow, VerificationRow
from gatepost.storage.holders import delete_holders, save_holders, stored_holders
from gatepost.storage.prepared import run, run_many
from gatepost.storage.registrations import stored_entries
from gatepost.storage.registry_tables import IssuedPermitRow, WithdrawnPermitRow
from gatepost.storage.tables import DecisionRow, PresenceRow, RegistrationRow, SiteRow

_UPDATE = update(RegistrationRow).where(col(RegistrationRow.plate) == bindparam("key"))


def begin_change(transaction: Transaction) -> None:
    """Locks the registry and gives it a new revision, which outdates all that is cached once the change commits."""
    transaction.exec(update(SiteRow).values(registry_revision=uuid4()))


def begin_change_of(transaction: Transaction, revision: UUID) -> bool:
    """Does as `begin_change` if the registry still has this revision, and returns whether it has."""
    unchanged = update(SiteRow).where(col(SiteRow.registry_revision) == revision)
    return bool(transaction.exec(unchanged.values(registry_revision=uuid4())).rowcount)


def read_all(transaction: Transaction) -> Stored:
    withdrawn = frozenset(transaction.exec(select(WithdrawnPermitRow.key)))
    return Stored(stored_entries(transaction), stored_holders(transaction), withdrawn)


def read_around(transaction: Transaction, plate: str, name: str | None) -> Stored:
    """Reads only what an edit of one plate can touch, given the holder's name that it sets."""
    vehicles = stored_entries(transaction, [match_key(plate)])
    keys = [each["holder_id"] for each in vehicles.values() if each["holder_id"]]
    return Stored(vehicles, stored_holders(transaction, name, keys))


def _columns(entry: Entry) -> Entry:
    texts = [*(entry[name] for name in ("make", "model", "permit", "group")), *entry["extra"].values()]
    texts += [each[name] for each in entry["permits"] for name in ("design", "serial")]
    own = {name: value for name, value in entry.items() if name != "permits"}
    return own | {"search_text": caseless("\n".join(filter(None, texts)))}


def _move_history(transaction: Transaction, old: str, plate: str) -> None:
    for statement in (
        update(AppearanceRow).where(col(AppearanceRow.plate) == old).values(plate=plate),
        update(VerificationRow).where(col(VerificationRow.plate) == old).values(plate=plate),
        update(PresenceRow).where(col(PresenceRow.plate) == old).values(plate=plate),
        update(DecisionRow).where(col(DecisionRow.registration) == old).values(registration=plate),
    ):
        transaction.exec(statement)


def _covers(entry: Entry | None) -> Iterator[Entry]:
    """Yields the rows of a registration's permits."""
    if entry is None:
        return
    for permit in entry["permits"]:
        row = permit | {"plate": entry["plate"], "key": key_of(permit)}
        del row["withdrawn"]
        yield row


def _save_permits(transaction: Transaction, changes: Sequence[Change]) -> None:
    changed = [each for each in changes if list(_covers(each.old)) != list(_covers(each.new))]
    for plates in batches(each.old["plate"] for each in changed if each.old):
        run(transaction, delete(IssuedPermitRow).where(col(IssuedPermitRow.plate).in_(plates)))
    run_many(transaction, insert(IssuedPermitRow), (row for each in changed for row in _covers(each.new)))


def apply_plan(transaction: Transaction, plan: Plan) -> None:
    """Makes the changes of a plan that was worked out after `begin_change`."""
    save_holders(transaction, plan.holders)
    for plates in batches(each.old["plate"] for each in plan.vehicles if each.old and not each.new):
        run(transaction, delete(RegistrationRow).where(col(RegistrationRow.plate).in_(plates)))
    updated = [(each.old["plate"], each.new, each.keeps_history) for each in plan.vehicles if each.old and each.new]
    run_many(transaction, _UPDATE, (_columns(new) | {"key": plate} for plate, new, _ in updated))
    for plate, new, keeps_history in updated:
        if keeps_history and plate != new["plate"]:
            _move_history(transaction, plate, new["plate"])
    added = (_columns(each.new) for each in plan.vehicles if each.new and not each.old)
    run_many(transaction, insert(RegistrationRow), added)
    _save_permits(transaction, plan.vehicles)
    delete_holders(transaction, [each.old["id"] for each in plan.holders if each.old and not each.new])


def index_again(transaction: Transaction, plates: Collection[str], holders: Collection[UUID]) -> None:
    """Brings the search texts of these registrations and holders up to date with their stored fields."""
    entries = (stored_entries(transaction, [match_key(plate)]).get(plate) for plate in plates)
    run_many(transaction, _UPDATE, [_columns(each) | {"key": each["plate"]} for each in entries if each])
    save_holders(transaction, [Change(each, each) for each in stored_holders(transaction, keys=holders).values()])
