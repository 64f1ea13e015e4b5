"""The errors that every layer may raise, and that the CLI and the API turn into messages."""

from collections.abc import Sequence
from typing import NamedTuple


class FieldError(NamedTuple):
    """What is wrong with one field of a request, as a sentence that can stand beside that field."""

    field: str
    """Its path, such as `barrier.url`. It is empty if the request is wrong as a whole."""
    detail: str


class UserError(Exception):
    """Something that the user can put right. The message says what, and is shown without a traceback.

    With `field`, the console shows the message beside the field of that name.
    """

    def __init__(self, message: str = "", *, field: str = "") -> None:
        super().__init__(message)
        self.errors: Sequence[FieldError] = [FieldError(field, message)] if field else []


class InvalidFields(UserError):
    """Several fields may be wrong, each in its own way."""

    def __init__(self, errors: Sequence[FieldError]) -> None:
        super().__init__(" ".join(f"{field}: {detail}" if field else detail for field, detail in errors))
        self.errors = errors


class NotFound(UserError):
    """The thing that was asked for does not exist."""


class Conflict(UserError):
    """The request made sense, but not in the state that things are in now."""


class TooManyAttempts(UserError):
    """Signing in is refused for a while, after too many wrong passwords."""


class Unavailable(Exception):
    """The database, the decision service or a model cannot be reached. Trying again may help."""
