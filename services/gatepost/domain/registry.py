"""What an import would change in the registry."""

from collections import Counter
from dataclasses import dataclass
from typing import Any, Literal

Entry = dict[str, Any]
"""A plate, with those fields of its registration that are to be set."""
Change = Literal["added", "updated", "unchanged", "removed"]
Plan = list[tuple[Change, Entry]]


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
    """Works out what each entry would do. An entry sets the fields that it has and leaves the others alone."""
    unlisted = dict(stored)
    plan: Plan = []
    for entry in entries:
        old = unlisted.pop(entry["plate"], None)
        plan.append(("added" if old is None else "unchanged" if old | entry == old else "updated", entry))
    return plan + [("removed", entry) for entry in unlisted.values() if replace]


def summary(plan: Plan) -> Changes:
    return Changes(**Counter[str](change for change, _ in plan))
