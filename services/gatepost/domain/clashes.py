"""Keeps one person's form from undoing what another saved while it was open."""

from collections.abc import Mapping

from gatepost.platform.errors import Conflict

Cells = Mapping[str, object]


def _shown(value: object) -> str:
    return ", ".join(sorted(value)) if isinstance(value, list) else str(value or "")


def check_clashes(now: Cells, was: Cells, changes: Cells) -> list[str]:
    """Refuses to change a field that is no longer as the form showed it, and has a sentence for each other such."""
    moved = {
        name: f"Meanwhile, {name.removeprefix('extra.').replace('_', ' ')} was changed from "
        f"{_shown(was[name]) or 'nothing'} to {_shown(now.get(name)) or 'nothing'}."
        for name in was
        if _shown(now.get(name)) != _shown(was[name])
    }
    if clashes := [moved[name] for name in moved if name in changes and _shown(changes[name]) != _shown(now.get(name))]:
        raise Conflict(" ".join(["Nothing was saved.", *clashes]))
    return [f"{words} That change was kept." for name, words in moved.items() if name not in changes]
