"""What people write in a cell for yes, no, a status, nothing, or not yet known."""

import re
from functools import lru_cache

from gatepost.domain.names import name_key

cached_key = lru_cache(4096)(name_key)


def keys(words: str) -> frozenset[str]:
    return frozenset(name_key(each) for each in words.split(",") if each)


_YES = keys("yes, y, true, t, 1, x, ja, oui, si, sim, wahr, vrai")
_NO = keys("no, n, false, f, 0, nein, non, nee, falsch, faux")
_TICKS = dict.fromkeys("✓✔☑✅√", True) | {"☐": False}
_ADMITTING = keys("active, valid, current, enabled, allowed, approved, authorised, authorized, live, ok, unblocked")
_BLOCKING = keys(
    "blocked, inactive, not active, suspended, terminated, banned, barred, revoked, cancelled, canceled, expired, "
    "lapsed, disabled, deactivated, denied, refused, rejected, withdrawn, void, invalid, not valid, blacklisted, "
    "closed, ended, left, leaver, former, moved out, archived, deleted, removed, stolen, lost, sold, on hold, pending, "
    "not allowed, not approved, unauthorised, unauthorized, unpaid, resigned, retired, dismissed, graduated"
)
_NOTHING = keys("n/a, none, nil, null, nan, not applicable")
_NO_LIMIT = keys(
    "never, never expires, no expiry, no expiration, does not expire, no end, no end date, no limit, permanent, "
    "indefinite, indefinitely, unlimited, ongoing, open, open-ended, lifetime"
)
_NOT_KNOWN = keys(
    "tbc, tba, tbd, to be confirmed, to be advised, to follow, unknown, not known, pending, awaiting, awaited, "
    "missing, no, no car, no vehicle, no plate, no reg, no permit, not issued, not provided, not given, vacant, "
    "empty, blank, various, new car, hire car, rental car, n/k, to be determined, to come, not yet, no car yet, "
    "no reg yet, unassigned, unregistered, ditto, as above"
)
_ERROR = re.compile(r"#(N/A|NV|[A-Z][A-Z/0_ ]+[!?]|GETTING_DATA|#{2,})|Err:\d{3}")
_DASHES = re.compile(r"[-\u2010-\u2015_./ ]+")
_FILLER = re.compile(r"[?\- ]+|0+|[xX]{3,}")


def is_error(text: str) -> bool:
    """Whether a formula failed here, as a look-up does with #N/A."""
    return bool(_ERROR.fullmatch(text))


def is_nothing(text: str) -> bool:
    """Whether a cell is blank, or says so as N/A does."""
    return not text or bool(_DASHES.fullmatch(text)) or cached_key(text) in _NOTHING


def is_no_limit(text: str) -> bool:
    return is_nothing(text) or cached_key(text) in _NO_LIMIT


def is_placeholder(text: str) -> bool:
    """Whether a cell stands in for a plate or a serial number that does not exist, or is not known yet."""
    return is_nothing(text) or bool(_FILLER.fullmatch(text)) or cached_key(text) in _NOT_KNOWN


def says_yes(text: str) -> bool | None:
    """Whether a cell says yes or no, or None if it says neither."""
    key = cached_key(text)
    return True if key in _YES else False if key in _NO else _TICKS.get(text.rstrip("\ufe0f"))


def says_blocked(text: str) -> bool | None:
    """Whether a status keeps a vehicle out or lets it in, or None if it is no known status."""
    key = cached_key(text)
    return True if key in _BLOCKING else False if key in _ADMITTING else None
