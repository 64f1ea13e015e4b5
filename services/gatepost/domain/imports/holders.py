"""Finds the holder that each row of a file means."""

from collections.abc import Iterable, Iterator
from uuid import UUID, uuid4

from gatepost.domain.names import text_key
from gatepost.domain.registry import STAFF, Change, Entry

DETAILS = {"holder_kind": "kind", "holder_reference": "reference", "email": "email", "phone": "phone"}
"""The fields of a file's row that are about its holder, and what a holder calls them."""
_BLANK: Entry = dict.fromkeys((*DETAILS.values(), "note"))
_TELLING = ("email", "phone")


def _differ(one: Entry, other: Entry, fields: Iterable[str]) -> bool:
    return any(one.get(name) and other.get(name) and text_key(one[name]) != text_key(other[name]) for name in fields)


class HolderBook:
    """The stored holders, with what one file says of them.

    A reference decides who is meant. Without one, a name does, unless the contact details show two people of that name.
    """

    def __init__(self, stored: dict[UUID, Entry], source: str) -> None:
        self._stored, self._source = stored, source
        self._given: dict[UUID, Entry] = {}
        self._by_reference: dict[str, list[UUID]] = {}
        self._by_name: dict[str, UUID | None] = {}  # None where several share the name.
        self._by_contact: dict[tuple[str, str], UUID] = {}
        for key, holder in stored.items():
            self._index(key, holder)

    def _index(self, key: UUID, holder: Entry) -> None:
        name = text_key(holder["name"])
        self._by_name[name] = key if self._by_name.get(name, key) == key else None
        for contact in [holder[each] for each in _TELLING if holder[each]] or [""]:
            self._by_contact.setdefault((name, text_key(contact)), key)
        if holder["reference"] and key not in (alike := self._by_reference.setdefault(holder["reference"], [])):
            alike.append(key)

    def __getitem__(self, key: UUID) -> Entry:
        return self._stored.get(key, _BLANK) | self._given.get(key, {})

    def _by_its_reference(self, name: str | None, reference: str | None) -> UUID | None:
        """Two sources may give one number to different people, so another source's counts only with the name."""
        for key in self._by_reference.get(reference or "", ()):
            holder = self[key]
            if holder["source"] == self._source or not name or text_key(name) == text_key(holder["name"]):
                return key
        return None

    def _by_its_name(self, name: str, details: Entry, current: UUID | None) -> UUID | None:
        wanted = text_key(name)
        if current and text_key((holder := self[current])["name"]) == wanted:
            renumbered = holder["source"] == self._source and _differ(details, holder, ["reference"])
            if not renumbered and not _differ(details, self._given.get(current, {}), _TELLING):
                return current
        contacts = [text_key(details[each]) for each in _TELLING if details.get(each)]
        found = [*(self._by_contact.get((wanted, each)) for each in (*contacts, "")), self._by_name.get(wanted)]
        return next((key for key in found if key and not _differ(details, self[key], ["reference", *_TELLING])), None)

    def resolve(self, entry: Entry, current: UUID | None) -> UUID | None:
        """Returns the holder of a row's vehicle, which is new if nobody fits, and takes in what the row says."""
        if "holder_id" in entry:
            return entry["holder_id"]  # type: ignore[no-any-return]
        details = {name: entry[column] for column, name in DETAILS.items() if column in entry}
        if "holder" not in entry and not details:
            return current
        name = entry.get("holder")
        key = self._by_its_reference(name, details.get("reference"))
        if key is None:
            if "holder" not in entry and current and not _differ(details, self[current], ["reference"]):
                name = self[current]["name"]
            name = name or next(filter(None, map(details.get, ("reference", *_TELLING))), None)
            if name is None:
                return None
            key = self._by_its_name(name, details, current) or uuid4()
        self._take_in(key, {"name": name} | details)
        return key

    def _take_in(self, key: UUID, details: Entry) -> None:
        """The first row that fills a cell wins, so a holder's further rows may leave it blank."""
        stored = self._stored.get(key)
        given = self._given.setdefault(key, {} if stored else {"id": key, "source": self._source})
        numbered_by_another = stored and stored["reference"] and stored["source"] not in {self._source, STAFF}
        if numbered_by_another or not details.get("reference"):  # A reference is who they are, so no blank clears it.
            details.pop("reference", None)
        else:
            given["source"] = self._source
        if stored and text_key(details["name"] or stored["name"]) == text_key(stored["name"]):
            del details["name"]
        given |= {name: value for name, value in details.items() if not given.get(name)}
        self._index(key, self[key])

    def changes(self) -> Iterator[Change]:
        for key in self._given:
            if (new := self[key]) != (old := self._stored.get(key)):
                yield Change(old, new)
