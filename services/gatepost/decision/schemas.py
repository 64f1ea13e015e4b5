"""The shapes of responses that several routes, or the API and the console, share."""

from typing import Literal

from pydantic import BaseModel

from gatepost.application.spreadsheets.importing import as_cells
from gatepost.decision.fields import Text
from gatepost.domain.plate_keys import is_wholly_readable
from gatepost.domain.rules.context import Registration


class Attempt(BaseModel):
    """Whether an action worked, with a message for the person who asked for it."""

    worked: bool
    message: str


class Details(BaseModel, extra="forbid"):
    """A registration's fields, as the cells of an import: what is left out stays, and a blank clears its field."""

    holder: Text | None = None
    make: Text | None = None
    model: Text | None = None
    permit: Text | None = None
    group: Text | None = None
    valid_from: Text | None = None
    valid_until: Text | None = None
    status: Literal["active", "blocked"] | None = None
    vehicle_type: Text | None = None
    """A `motorcycle` that is seen to be one needs no permit. Other types have no effect."""

    def cells(self) -> dict[str, str]:
        """Returns the fields that the request gave, as text."""
        return {field: (text or "").strip() for field, text in self.model_dump(exclude_unset=True).items()}


class Listed(Details):
    """A registration as it is shown to staff."""

    plate: str
    """Its key, which names it in a URL."""
    typed_plate: str
    readable: Literal["whole", "part", "none"]
    """How much of the plate a camera can read."""
    weak: bool
    """Whether it is admitted on its plate alone."""


def listed(registration: Registration) -> Listed:
    whole = is_wholly_readable(registration.plate)
    shown = {
        "plate": registration.plate,
        "typed_plate": registration.typed_plate,
        "readable": "whole" if whole else "part" if registration.match_key else "none",
        "weak": whole and not (registration.permit or registration.make or registration.model),
    }
    return Listed.model_validate(as_cells(registration) | shown)
