"""When two spellings are the same plate, make, model or design."""

import re
import unicodedata

MAX_PLATE_LENGTH = 16
_MAKE_ALIASES = {
    "vw": "volkswagen",
    "mercedes": "mercedesbenz",
    "merc": "mercedesbenz",
    "chevy": "chevrolet",
    "alfa": "alfaromeo",
    "dsautomobiles": "ds",
}


def name_key(name: str) -> str:
    """Without case, accents, spaces or punctuation."""
    return "".join(filter(str.isalnum, unicodedata.normalize("NFKD", name.casefold())))


def make_key(make: str) -> str:
    return _MAKE_ALIASES.get(name_key(make), name_key(make))


def model_key(make: str, model: str) -> tuple[str, str]:
    """Registries differ on whether the model repeats the make, as in Mazda 3 and Mazda Mazda3."""
    brand, key = make_key(make), name_key(model)
    if brand == "citroen" and re.fullmatch(r"ds\d", key):  # These became a make of their own.
        brand = "ds"
    return brand, key.removeprefix(brand) or key


def plate_key(plate: str) -> str:
    """A plate as the reader would give it."""
    key = name_key(plate).upper()
    # Wildcards, lists and a spreadsheet's 1.2E+07 would otherwise turn into some other car's plate.
    if re.search(r"[*?+,;=%#@|()]", plate) or not re.fullmatch(f"[A-Z0-9]{{1,{MAX_PLATE_LENGTH}}}", key):
        raise ValueError(f"{plate[:40]!r} is not a plate of 1 to {MAX_PLATE_LENGTH} Latin letters and digits")
    return key
