"""The filters of a search for decisions, and its cursor."""

import re
from datetime import UTC, datetime, time, timedelta
from typing import Annotated, Any
from uuid import UUID
from zoneinfo import ZoneInfo

from pydantic import AfterValidator, BaseModel, Field, model_validator

from gatepost.access import NAME
from gatepost.sighting import Decision, Outcome
from gatepost.staff.fields import PlateText

_EPOCH, _MICROSECOND = datetime.fromtimestamp(0, UTC), timedelta(microseconds=1)


def moment(text: str, zone: ZoneInfo = ZoneInfo("UTC"), day_means: time = time.min) -> datetime:  # noqa: B008
    # An offset's "+" arrives as a space when the caller forgets to escape it.
    parsed = datetime.fromisoformat(re.sub(r"(:\d\d(?:\.\d+)?) (\d\d:?\d\d)$", r"\1+\2", text))
    if not 1900 < parsed.year < 9999:
        raise ValueError("the year is out of range")
    if len(text) <= len("2027-01-02"):
        parsed = datetime.combine(parsed, day_means)
    return parsed if parsed.tzinfo else parsed.replace(tzinfo=zone)


def _is_moment(text: str) -> str:
    moment(text)
    return text


MomentText = Annotated[str, AfterValidator(_is_moment)]


class DecisionQuery(BaseModel, extra="forbid"):
    plate: PlateText | None = None
    outcome: Outcome | None = None
    camera: str | None = Field(None, pattern=f"^{NAME}$")
    since: MomentText | None = None
    until: MomentText | None = None
    limit: int = Field(50, ge=1, le=1000)
    cursor: str | None = Field(None, pattern=r"^[0-9]{1,17}-[0-9a-f]{32}$")

    @model_validator(mode="before")
    @classmethod
    def blank_is_unset(cls, values: dict[str, Any]) -> dict[str, Any]:
        return {name: value for name, value in values.items() if value != ""}


def cursor_after(decision: Decision) -> str:
    return f"{(decision.time - _EPOCH) // _MICROSECOND}-{UUID(decision.id).hex}"


def position_of(cursor: str) -> tuple[datetime, UUID]:
    microseconds, decision_id = cursor.split("-")
    return _EPOCH + int(microseconds) * _MICROSECOND, UUID(decision_id)
