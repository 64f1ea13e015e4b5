"""Which of several plates a typed one means.

A plate is normally stored under its key, such as MAB123, which every spacing of it names. Two registrations that differ
only in grouping are stored under grouped keys instead, such as M-AB123 and MA-B123.
"""

import unicodedata
from collections.abc import Collection, Iterable

from gatepost.domain.plate_keys import folded, match_key, plate_key
from gatepost.platform.errors import Conflict


def _spaced(text: str) -> str:
    """Text in the characters of a key, with a space wherever it had spacing or punctuation."""
    unaccented = (each for each in unicodedata.normalize("NFKC", text) if not unicodedata.combining(each))
    return "".join(plate_key(each) or " " for each in unaccented)


def grouping(plate: str) -> frozenset[int]:
    """The places in a plate's key where its spacing parts two letters or two digits.

    A gap between a letter and a digit tells nothing, so AB123 and AB 123 have the same grouping.
    """
    places, before = set(), ""
    for group in _spaced(plate).split():
        if before and before[-1].isdigit() == group[0].isdigit():
            places.add(len(before))
        before += group
    return frozenset(places)


def grouped_key(plate: str) -> str:
    """A plate's key, with a dash at each place of its grouping."""
    places = grouping(plate)
    return "".join("-" * (at in places) + each for at, each in enumerate(plate_key(plate)))


def named_by(plate: str, known: Iterable[str]) -> list[str]:
    """Those of the known plates that a typed plate may mean. Either may leave out gaps that the other has."""
    key = plate_key(plate)
    same_key = {each: grouping(each) for each in known if plate_key(each) == key}
    if not same_key:
        return []
    places = grouping(plate)
    exact = [each for each, theirs in same_key.items() if theirs == places]
    return exact or [each for each, theirs in same_key.items() if theirs < places or places < theirs]


def ambiguity(plate: str, candidates: Iterable[str]) -> str:
    """The message for a typed plate that could be any of several."""
    return f"{plate} could be {' or '.join(sorted(candidates))}. Type it with its spaces or dashes"


def stored_as(plate: str, known: Collection[str]) -> str:
    """The key that a typed plate has among the known ones, or would have. Raises Conflict if it could be several."""
    found = named_by(plate, known)
    if len(found) > 1:
        raise Conflict(f"{ambiguity(plate, found)}.")
    if found:
        return found[0]
    return grouped_key(plate) if plate_key(plate) in map(plate_key, known) else plate_key(plate)


def may_spell(text: str, plate: str) -> bool:
    """Whether a text is this plate, or its readable part, in any spacing and with O for 0 or I for 1."""
    return folded(plate_key(text)) in {folded(plate_key(plate)), match_key(plate) or None}
