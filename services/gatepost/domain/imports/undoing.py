"""What undoing an import would change. It takes back the import's own doing, and nothing that came after."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace
from uuid import UUID

from gatepost.domain.holders import Holder
from gatepost.domain.imports.planning import blocked_by
from gatepost.domain.names import text_key
from gatepost.domain.plate_keys import plate_key
from gatepost.domain.registry import BOOKKEEPING, Change, Entry, Kept, Plan, Stored, who

_APART = {*BOOKKEEPING, "blocked", "extra", "plate", "holder_id"}


def plan_undo(registry: Stored, done: Plan) -> Plan:
    plan, stored = Plan(), registry.vehicles
    taken = defaultdict[str, set[str]](set)  # The registrations that each bare key will have.
    for plate in stored:
        taken[plate_key(plate)].add(plate)
    for change in sorted(done.vehicles, key=lambda each: (each.old is not None, each.new is None)):  # Make room first.
        plate = change.latest["plate"]
        now, alike = stored.get(plate), taken[plate_key(plate)]
        if change.new is None:
            _put_back(plan, change.latest, alike)
        elif now and change.old is None:
            alike -= {plate} if _take_out(plan, now, change.new) else set()
        elif now and change.old:
            alike.remove(plate)
            new = _vehicle(plan, now, change.old, change.new, _is_free(change.old["plate"], alike))
            plan.add(Change(now, new, change.keeps_history))
            alike.add(new["plate"])
    _undo_holders(plan, stored, registry.holders, done.holders)
    holders = registry.holders | {each.new["id"]: each.new for each in plan.holders if each.new}
    plan.vehicles = [replace(each, new=each.new and _named(each.new, holders)) for each in plan.vehicles]
    return plan


def _named(vehicle: Entry, holders: dict[UUID, Entry]) -> Entry:
    """A vehicle with the name of its holder, who may have been renamed since the import."""
    holder, name = holders.get(vehicle["holder_id"]), vehicle["holder"]
    if holder and name and text_key(name) != text_key(holder["name"]):
        return vehicle | {"holder": holder["name"]}
    return vehicle


def _take_out(plan: Plan, now: Entry, added: Entry) -> bool:
    sources, blocks = (sorted(set(now[name]) - set(added[name])) for name in ("sources", "blocked_by"))
    if sources:
        plan.add(Change(now, now | {"sources": sources}))
        plan.kept.append(Kept(subject=now["typed_plate"], why=f"It has since come from {who(sources)} too."))
    elif blocks:
        plan.kept.append(Kept(subject=now["typed_plate"], why=f"It has since been blocked by {who(blocks)}."))
    else:
        plan.add(Change(now, None))
    return not (sources or blocks)


def _is_free(plate: str, alike: set[str]) -> bool:
    """Whether a key can stand beside these others. A bare key must be alone."""
    return not alike or (plate not in alike and plate_key(plate) not in {plate, *alike})


def _put_back(plan: Plan, old: Entry, alike: set[str]) -> None:
    if _is_free(old["plate"], alike):
        plan.add(Change(None, old))
        alike.add(old["plate"])
    else:
        plan.kept.append(Kept(subject=old["typed_plate"], why="It has since been registered again."))


def _reverted(plan: Plan, subject: str, now: Entry, old: Entry, new: Entry) -> Entry:
    """Gives each field that the import changed its old value, unless it has been changed again."""
    result = dict(now)
    for name in sorted(old.keys() | new.keys()):
        if old.get(name) == new.get(name):
            continue
        if now.get(name) == new.get(name):
            result[name] = old.get(name)
        elif now.get(name) != old.get(name):
            plan.kept.append(Kept(subject=subject, why=f"Its {name.replace('_', ' ')} has since been changed again."))
    return result


def _vehicle(plan: Plan, now: Entry, old: Entry, new: Entry, key_is_free: bool) -> Entry:
    subject = now["typed_plate"]
    before, after = ({name: value for name, value in each.items() if name not in _APART} for each in (old, new))
    result = _reverted(plan, subject, now, before, after)
    if now["holder_id"] == new["holder_id"]:
        result["holder_id"] = old["holder_id"]
    extra = _reverted(plan, subject, now["extra"], old["extra"], new["extra"])
    result["extra"] = {name: text for name, text in extra.items() if text}
    sources, blocks = (_without(now[name], old[name], new[name]) for name in ("sources", "blocked_by"))
    result |= blocked_by(blocks) | {"sources": sorted(sources) or now["sources"]}
    if old["plate"] != new["plate"]:  # The import split it.
        result |= {"plate": old["plate"]} if key_is_free else {"typed_plate": now["typed_plate"]}
    return result


def _without(now: list[str], old: list[str], new: list[str]) -> set[str]:
    """A set of sources, without what an import did to it."""
    return set(now) - (set(new) - set(old)) | (set(old) - set(new))


def _undo_holders(plan: Plan, stored: dict[str, Entry], holders: dict[UUID, Entry], done: Sequence[Change]) -> None:
    changed = {each.old["plate"] for each in plan.vehicles if each.old}
    vehicles = [each for plate, each in stored.items() if plate not in changed]
    vehicles += [each.new for each in plan.vehicles if each.new]
    in_use = {each["holder_id"]: each for each in vehicles}
    removed = {each.old["id"]: each.old for each in done if each.old and not each.new}
    for change in done:
        if (now := holders.get(change.latest["id"])) is None or change.new is None:
            continue
        if change.old is None:
            plan.holders += [Change(now, None)] * (now["id"] not in in_use)
        elif (new := _reverted(plan, now["name"], now, change.old, change.new)) != now:
            plan.holders.append(Change(now, new))
    for key in in_use.keys() - holders.keys() - {None}:  # The holder of a vehicle that comes back is gone.
        vehicle = in_use[key]
        named = {"id": key, "name": vehicle["holder"] or vehicle["typed_plate"], "source": vehicle["sources"][0]}
        plan.holders.append(Change(None, removed.get(key) or dict(Holder(**named))))
