"""The fields that a column can fill, and the headings that people give them."""

import re
from collections.abc import Mapping

from gatepost.application.spreadsheets.words import cached_key, keys
from gatepost.platform.errors import UserError

FIELDS = {
    "plate": "Plate",
    "holder": "Holder's name",
    "holder_reference": "Holder's number, such as a staff or student number",
    "holder_kind": "Kind of holder (person, flat or firm)",
    "email": "Email",
    "phone": "Phone",
    "make": "Make",
    "model": "Model",
    "vehicle_type": "Type of vehicle",
    "group": "Group",
    "permit": "Permit design",
    "permit_serial": "Permit's serial number",
    "max_on_site": "Most vehicles of a permit on site at once",
    "valid_from": "Valid from",
    "valid_until": "Valid until",
    "status": "Status, in words such as active or blocked",
    "blocked": "Blocked (yes keeps the vehicle out)",
    "active": "Active (no keeps the vehicle out)",
    "gatepost_sources": "The sources that an export of this site gave",
}
"""Each field, with its label."""
KEEP, IGNORE = "keep", "ignore"
USES = FIELDS | {KEEP: "Keep as a column of our own", IGNORE: "Set aside"}
"""All that a heading can be mapped to, with its label."""
DATES = ("valid_from", "valid_until")
STATUSES = ("status", "blocked", "active")
CONTACT = ("holder_reference", "holder_kind", "email", "phone")

_PLAIN = {
    "plate": "licence plate, license plate, number plate, plate number, plate no, registration, registration number, "
    "reg, reg no, vehicle registration, vrm",
    "holder": "name, owner, driver, holder name",
    "make": "vehicle make, manufacturer, brand",
    "model": "vehicle model",
    "permit": "permit design, permit type",
    "valid_from": "from, start, start date",
    "valid_until": "until, valid to, end, end date, expiry, expires, expiry date, expiration date",
    "vehicle_type": "type",
}
_RARER = {
    "plate": "car reg, car reg no, car registration, car registration number, car plate, car number, vehicle reg, "
    "vehicle reg no, vehicle registration number, vehicle registration no, vehicle registration mark, vehicle plate, "
    "vehicle plate number, vehicle number, vehicle no, registration no, registration mark, registration plate, "
    "registrations, reg number, reg plate, reg mark, rego, vrn, lpn, plates, number plates, licence plate number, "
    "license plate number, licence plate no, license plate no, tag number, kennzeichen, kfz-kennzeichen, kenteken, "
    "immatriculation, targa",
    "holder": "full name, permit holder, owner name, driver name, resident name, tenant name, employee name, "
    "staff name, student name",
    "holder_reference": "holder id, holder number, holder ref, staff number, staff no, staff id, student number, "
    "student no, student id, employee number, employee no, employee id, payroll number, member number, member id",
    "email": "email address, contact email",
    "phone": "phone number, phone no, telephone, telephone number, tel, mobile, mobile number, mobile phone, "
    "cell phone, contact number",
    "make": "car make",
    "model": "car model",
    "permit": "permit name",
    "permit_serial": "permit no, permit number, permit num, permit id, permit serial number, serial, "
    "serial no, serial number, sticker no, sticker number, decal no, decal number",
    "max_on_site": "max vehicles on site, max cars on site, max at once, cars at once, vehicles at once",
    "valid_from": "starts, starts on, from date, date from, effective from, effective date, permit start, "
    "permit starts, permit start date, permit from, permit valid from, valid from date, gültig ab",
    "valid_until": "to, ends, ends on, to date, date to, expiration, expire date, expires on, expires at, exp date, "
    "date of expiry, valid till, valid thru, valid through, valid to date, valid until date, permit expires, "
    "permit expiry, permit expiry date, permit expiration, permit expiration date, permit end, permit ends, "
    "permit end date, permit until, permit valid until, permit valid to, gültig bis",
    "status": "permit status, access status, vehicle status",
    "blocked": "is blocked, banned, is banned, barred, suspended, revoked, blacklisted, inactive, terminated, "
    "cancelled, canceled, gesperrt",
    "active": "is active, enabled, allowed, authorised, authorized",
}
MAPPED = 0
"""The rank of a heading that the user has mapped. Where several headings name one field, the lowest rank wins."""
_USUAL = {
    key: (field, rank)
    for rank, headings in [(3, _RARER), (2, _PLAIN), (1, {field: field for field in FIELDS})]
    for field, others in headings.items()
    for key in keys(others)
}
_FORMAT_HINT = re.compile(r"\((y/n|yes/no|[dmy]+[-/.][dmy]+[-/.][dmy]+)\)$", re.IGNORECASE)


def heading_key(heading: str) -> str:
    """A heading without case, spaces or punctuation. `Permit #` stays apart from `Permit`."""
    key = cached_key(heading)
    return f"{key}no" if key and heading.endswith("#") else key or heading.strip()


class Headings:
    """Tells what a heading stands for, by the user's mapping first and then by the usual headings."""

    def __init__(self, mapping: Mapping[str, str]) -> None:
        if unknown := next((use for use in mapping.values() if use not in USES), None):
            raise UserError(f"A column cannot be mapped to {unknown!r}. Choose one of: {', '.join(USES)}.")
        self.mapping = mapping
        self._by_key = {heading_key(heading): use for heading, use in mapping.items()}

    def meaning(self, heading: str) -> tuple[str, int] | None:
        """Returns the use of a known heading, with its rank."""
        key = heading_key(heading)
        if use := self.mapping.get(heading) or self._by_key.get(key):
            return use, MAPPED
        return _USUAL.get(key) or _USUAL.get(cached_key(_FORMAT_HINT.sub("", heading)))

    def use_of(self, heading: str) -> str | None:
        return meaning[0] if (meaning := self.meaning(heading)) else None
