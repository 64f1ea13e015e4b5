"""Keys under which different spellings of a plate, make, model or design compare as equal."""

import re
import unicodedata

MAX_PLATE_LENGTH = 16
"""The longest plate, in characters. Chosen by judgement."""
_MAKE_ALIASES = {
    "vw": "volkswagen",
    "mercedes": "mercedesbenz",
    "merc": "mercedesbenz",
    "chevy": "chevrolet",
    "alfa": "alfaromeo",
    "dsautomobiles": "ds",
}


def name_key(name: str) -> str:
    """A name without case, accents, spaces or punctuation."""
    return "".join(filter(str.isalnum, unicodedata.normalize("NFKD", name.casefold())))


def make_key(make: str) -> str:
    """The key of a make, which its common short forms share."""
    return _MAKE_ALIASES.get(name_key(make), name_key(make))


def model_key(make: str, model: str) -> tuple[str, str]:
    """The keys of a make and its model.

    Registries differ on whether the model repeats the make, as in Mazda 3 and Mazda Mazda3.
    """
    brand, key = make_key(make), name_key(model)
    if brand == "citroen" and re.fullmatch(r"ds\d", key):  # These became a make of their own.
        brand = "ds"
    return brand, key.removeprefix(brand) or key


def folded(plate: str) -> str:
    """With O as 0 and I as 1, which many plates draw alike and many clerks mix up."""
    return plate.replace("O", "0").replace("I", "1")


def plate_key(plate: str) -> str:
    """A plate in capitals and digits alone, as the reader would give it. Raises ValueError if it is no plate."""
    key = name_key(plate).upper()
    # Wildcards, lists and a spreadsheet's 1.2E+07 would otherwise turn into some other car's plate.
    if re.search(r"[*?+,;=%#@|()]", plate) or not re.fullmatch(f"[A-Z0-9]{{1,{MAX_PLATE_LENGTH}}}", key):
        raise ValueError(f"{plate[:40]!r} is not a plate of 1 to {MAX_PLATE_LENGTH} Latin letters and digits")
    return key
