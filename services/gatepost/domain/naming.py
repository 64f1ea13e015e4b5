"""The rule for the names of gates, cameras, groups, webhooks and users."""

import unicodedata

from gatepost.platform.errors import UserError

MAX_NAME_LENGTH = 64
"""The most characters in a name. Chosen by judgement."""
RESERVED = '/\\"%?'
"""The characters that proxies or cameras would take for part of a URL or of a header, even where they are escaped."""


def tidy_name(text: str) -> str:
    """Returns a name in the one form in which it is stored, or raises a ValueError that says what is wrong with it."""
    name = unicodedata.normalize("NFC", " ".join(text.split()))
    if not name:
        raise ValueError("Give a name.")
    if len(name) > MAX_NAME_LENGTH:
        raise ValueError(f"A name can have at most {MAX_NAME_LENGTH} characters.")
    if reserved := [each for each in RESERVED if each in name]:
        raise ValueError(f"A name cannot have {' or '.join(reserved)} in it.")
    if not name.isprintable():
        raise ValueError("A name cannot have invisible characters in it.")
    if not (name[0].isalnum() or name[0] == "_"):  # So it is never a formula, a command's option or "..".
        raise ValueError("A name must begin with a letter or a digit.")
    return name


def checked_name(text: str, field: str = "name") -> str:
    """`tidy_name` for a use case."""
    try:
        return tidy_name(text)
    except ValueError as error:
        raise UserError(str(error), field=field) from None
