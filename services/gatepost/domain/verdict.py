"""The verdict on a vehicle: an outcome, with its reasons and its evidence."""

from enum import StrEnum

from pydantic import Field

from gatepost.domain.analysis import MakeModel, Permit, Plate, Sticker, Vehicle, Windshield
from gatepost.domain.frozen import Frozen
from gatepost.domain.reasons import CHECKS_IN_WORDS, IN_WORDS, NOTES_IN_WORDS, Note, Reason

FACTORS = ("plate", "permit", "make_model", "history")
"""The checks that identify a vehicle, as opposed to those of its right to enter."""


class Outcome(StrEnum):
    """What is to happen to a vehicle.

    `none` means that there is no vehicle, and `pending` that it is still arriving.
    """

    ALLOW = "allow"
    REVIEW = "review"
    DENY = "deny"
    NONE = "none"
    PENDING = "pending"


class Result(StrEnum):
    """How one check came out."""

    PASSED = "passed"
    FAILED = "failed"
    NOT_SEEN = "not_seen"


class Verdict(Frozen):
    """The outcome for a vehicle, with its reasons, its checks and the evidence behind them."""

    outcome: Outcome
    reasons: list[Reason] = []
    checks: dict[str, Result] = {}
    """The results of the checks that this gate and this registration call for."""
    notes: list[Note] = []
    """How a check came to its result, where that is not the usual way."""
    alerts: list[Reason] = []
    registration: str | None = None
    """The plate of the registration that the vehicle was judged against, or that a guard corrected this read to.

    It has only the characters that the reader can give.
    """
    registered_plate: str | None = Field(default_factory=lambda fields: fields["registration"])
    """That registration's key, which tells it from others that read the same."""
    typed_plate: str | None = Field(default_factory=lambda fields: fields["registration"])
    """That registration's plate as it was typed."""
    visitor_pass: str | None = None
    """The id of the pass that the vehicle was judged by, if it was."""
    permit_serial: str | None = None
    """The serial number of the issued permit that it was judged under. It comes from the registry, and is not read."""
    vehicle: Vehicle | None = None
    plate: Plate | None = None
    windshield: Windshield | None = None
    stickers: list[Sticker] = []
    permit: Permit | None = None
    make_model: MakeModel | None = None
    models: dict[str, str] = {}
    width: int = 0
    """The picture's width, in pixels."""

    @property
    def in_words(self) -> str:
        """The verdict's reasons, or else its passed checks, and its notes, as sentences for a guard."""
        return " ".join([self._grounds, *(NOTES_IN_WORDS[note] for note in self.notes)])

    @property
    def _grounds(self) -> str:
        if self.reasons:
            return " ".join(IN_WORDS[reason] for reason in self.reasons)
        passed, unseen = (
            ", ".join(CHECKS_IN_WORDS[name] for name in FACTORS if self.checks.get(name) is result)
            for result in (Result.PASSED, Result.NOT_SEEN)
        )
        words = (f"Passed: {passed}." if passed else "A free exit.") + (f" Not checked: {unseen}." if unseen else "")
        return words + (" It has a pass." if self.visitor_pass and passed else "")

    @property
    def known_as(self) -> str | None:
        """The plate of the matched registration, or else the plate as it was read, if all of it was in view."""
        return self.registered_plate or (self.plate.text if self.plate and not self.plate.cut else None)
