"""What an import would change in the registry."""

from collections import Counter, defaultdict
from dataclasses import dataclass
from typing import Any, Literal

from gatepost.domain.plate_keys import plate_key
from gatepost.domain.spellings import ambiguity, grouped_key, grouping, named_by
from gatepost.platform.errors import UserError

Entry = dict[str, Any]
"""A plate, with those fields of its registration that are to be set.

In a file, `plate` is as it was typed. In a plan it is the registration's key, beside `typed_plate`.
"""
Change = Literal["added", "updated", "unchanged", "removed"]
Plan = list[tuple[Change, Entry]]
_NOT_STORED = {"holder_reference", "holder_kind", "email", "phone", "extra", "permits"}
REPLACES = "replaces"
"""In a plan's entry, the key of the one registration that the file splits into several."""
KEEPS_HISTORY = "keeps_history"
"""In such an entry, whether it is surely the vehicle that was registered before."""


@dataclass
class Changes:
    """How many registrations an import adds, updates, leaves unchanged and removes."""

    added: int = 0
    updated: int = 0
    unchanged: int = 0
    removed: int = 0

    def __str__(self) -> str:
        return ", ".join(f"{count} {what}" for what, count in vars(self).items())


def plan_import(stored: dict[str, Entry], entries: list[Entry], replace: bool) -> Plan:
    """Works out what each entry would do. An entry sets the fields that it has and leaves the others alone.

    Entries that share a key must differ in grouping. They become registrations of their own, and stay so.
    """
    listed, registered = defaultdict[str, list[Entry]](list), defaultdict[str, list[str]](list)
    for entry in entries:
        listed[plate_key(entry["plate"])].append({key: entry[key] for key in entry.keys() - _NOT_STORED})
    for plate in stored:
        registered[plate_key(plate)].append(plate)
    unlisted = dict(stored)
    plan: Plan = []
    for key, alike in listed.items():
        if len(alike) > 1 and key in stored:
            plan += _split(unlisted.pop(key), alike)
            continue
        for entry in alike:
            typed, known = entry["plate"], registered[key]
            found = [key] if key in stored else named_by(typed, (each for each in known if each in unlisted))
            if len(found) > 1 or (not found and len(known) > len(alike) == 1):
                choice = ambiguity(typed, (stored[each]["typed_plate"] for each in found or known))
                raise UserError(f"Nothing was changed. {choice}.")
            if found:
                plan.append(_update(unlisted.pop(found[0]), entry))
            else:
                plate = grouped_key(typed) if known or len(alike) > 1 else key
                plan.append(("added", entry | {"plate": plate, "typed_plate": typed}))
    return plan + [("removed", entry) for entry in unlisted.values() if replace]


def _update(old: Entry, entry: Entry) -> tuple[Change, Entry]:
    """A spelling that only leaves something out, such as the bare key, does not replace the typed plate."""
    typed = entry["plate"]
    if typed != old["typed_plate"] and (typed == old["plate"] or grouping(typed) < grouping(old["typed_plate"])):
        typed = old["typed_plate"]
    new = entry | {"plate": old["plate"], "typed_plate": typed}
    return "unchanged" if old | new == old else "updated", new


def _split(old: Entry, entries: list[Entry]) -> Plan:
    """Each entry that the old registration may have been starts from its fields, so that none is lost."""
    spellings = [entry["plate"] for entry in entries]
    heirs = named_by(old["typed_plate"], spellings) or spellings
    plan: Plan = []
    for entry, typed in zip(entries, spellings, strict=True):
        new = (old if typed in heirs else {}) | entry | {"plate": grouped_key(typed), "typed_plate": typed}
        if typed == heirs[0]:
            plan.append(("updated", new | {REPLACES: old["plate"], KEEPS_HISTORY: len(heirs) == 1}))
        else:
            plan.append(("added", new))
    return plan


def summary(plan: Plan) -> Changes:
    return Changes(**Counter[str](change for change, _ in plan))
