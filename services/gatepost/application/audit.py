"""Use cases for reading the audit trail, and for recording who has looked at what."""

from collections.abc import Iterable
from datetime import timedelta
from uuid import UUID

from gatepost.application.site import Site
from gatepost.domain.audit import AuditEntry, AuditSearch
from gatepost.domain.plate_keys import plate_key
from gatepost.domain.rules.context import Registration
from gatepost.domain.search import Search
from gatepost.storage import audit as store
from gatepost.storage.decisions import get_record

SAME_LOOK = timedelta(minutes=15)
"""How long a repeat of one person's search, or of a picture, counts as the same look. Chosen by judgement."""
STILL_LIVE = timedelta(minutes=10)
"""The age up to which a passage's picture can be part of watching Live. Chosen by judgement."""
ONE_SHIFT = timedelta(hours=8)
"""How long watching Live counts as one look. Chosen by judgement."""


def list_entries(site: Site, search: AuditSearch, before: int, limit: int) -> list[AuditEntry]:
    """Returns the entries that match and have an id below `before`, newest first."""
    with site.transaction() as transaction:
        return store.search_entries(transaction, search, before, limit)


def list_actors_and_actions(site: Site) -> tuple[list[str], list[str]]:
    """Returns the names and the actions that the trail holds, for a filter to offer."""
    with site.transaction() as transaction:
        return store.values_in_use(transaction, "actor"), store.values_in_use(transaction, "action")


def audit_search(site: Site, search: Search, by: str) -> None:
    """Records a search for decisions, if it asks for a plate or a holder."""
    plate = plate_key(search.plate or search.plate_part or "")
    if plate or search.holder:
        with site.transaction() as transaction:
            note = search.holder or ""
            store.audit_once(transaction, SAME_LOOK, by, "decisions.searched", plate, note=note, plate=plate or None)


def audit_registry_search(site: Site, text: str, found: Iterable[Registration], by: str) -> None:
    """Records a search of the registry, under the plate that it spells if it found one."""
    plate = next((each.plate for each in found if plate_key(each.plate) == plate_key(text)), None)
    if text.strip():
        with site.transaction() as transaction:
            store.audit_once(transaction, SAME_LOOK, by, "registry.searched", "", note=text.strip(), plate=plate)


def audit_picture(site: Site, decision: UUID, by: str, *, live: bool = False) -> None:
    """Records that someone was given a decision's picture, or a part of it. Watching Live is one entry for a shift."""
    with site.transaction() as transaction:
        if live and site.clock() - get_record(transaction, decision).time <= STILL_LIVE:
            store.audit_once(transaction, ONE_SHIFT, by, "picture.watched_live", "")
        else:
            store.audit_once(transaction, SAME_LOOK, by, "picture.opened", str(decision), decision=decision)
