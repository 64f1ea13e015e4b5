"""Registries, imported from the text of a file."""

from gatepost.application import imports, registry
from gatepost.application.standings import find_standings
from support.analyses import EMPTY, analysis

BY = "a test"


def listing(gate, *lines, **options):
    return imports.read_listing(gate.site, "\n".join([*lines, ""]).encode(), **options)[0]


def sync(gate, *lines, force=False, **options):
    return imports.apply_import(gate.site, listing(gate, *lines, **options), BY, force=force)


def preview(gate, *lines, **options):
    return imports.preview_import(gate.site, listing(gate, *lines, **options))


def edit(gate, plate, was=None, **cells):
    return registry.change_registration(gate.site, plate, registry.Edit(cells), "manager", was)


def stored(gate):
    return {each.plate: each for each in registry.list_registrations(gate.site)}


def standing(gate, plate):
    return find_standings(gate.site, [stored(gate)[plate]])[plate]


def visit(gate, plate, camera="gate", **seen):
    """The outcome and reasons at a gate."""
    gate.send(EMPTY, camera=camera)
    decision = gate.send(analysis(plate, **seen), after=60, camera=camera)
    return decision.outcome, *decision.reasons
