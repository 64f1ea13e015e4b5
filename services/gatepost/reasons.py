"""Why a vehicle was not allowed, as codes and in plain words."""

from enum import StrEnum, auto


class Reason(StrEnum):
    NO_VEHICLE = auto()
    MODEL_UNAVAILABLE = auto()
    PLATE_UNREADABLE = auto()
    PLATE_UNCERTAIN = auto()
    PLATE_AMBIGUOUS = auto()
    PLATE_UNKNOWN = auto()
    BLOCKED = auto()
    EXPIRED = auto()
    NOT_YET_VALID = auto()
    WINDSHIELD_NOT_SEEN = auto()
    PERMIT_MISSING = auto()
    PERMIT_WRONG = auto()
    PERMIT_UNTAUGHT = auto()
    MAKE_MODEL_MISMATCH = auto()


IN_WORDS = {
    Reason.NO_VEHICLE: "There is no vehicle in the picture.",
    Reason.MODEL_UNAVAILABLE: "A model did not answer.",
    Reason.PLATE_UNREADABLE: "No plate could be read.",
    Reason.PLATE_UNCERTAIN: "The plate was not read surely.",
    Reason.PLATE_AMBIGUOUS: "The plate could be more than one registration.",
    Reason.PLATE_UNKNOWN: "The plate is not registered.",
    Reason.BLOCKED: "The registration is blocked.",
    Reason.EXPIRED: "The registration has expired.",
    Reason.NOT_YET_VALID: "The registration has not begun.",
    Reason.WINDSHIELD_NOT_SEEN: "The windshield is not in view, so the permit cannot be checked.",
    Reason.PERMIT_MISSING: "None of the site's permits is on the windshield.",
    Reason.PERMIT_WRONG: "The permit is not the design that the registration names.",
    Reason.PERMIT_UNTAUGHT: "The registration names a permit design that has not been taught.",
    Reason.MAKE_MODEL_MISMATCH: "The vehicle does not look like its registered make and model.",
}
