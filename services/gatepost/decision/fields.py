"""Fields that several requests share."""

import re
from datetime import datetime, time
from typing import Annotated
from zoneinfo import ZoneInfo

from pydantic import AfterValidator, BaseModel, Field

from gatepost.domain.names import plate_key


def moment(text: str, zone: ZoneInfo, day_means: time = time.min) -> datetime:
    # An offset's "+" arrives as a space when the caller forgets to escape it.
    parsed = datetime.fromisoformat(re.sub(r"(:\d\d(?:\.\d+)?) (\d\d:?\d\d)$", r"\1+\2", text))
    if not 1900 < parsed.year < 9999:
        raise ValueError("the year is out of range")
    if len(text) <= len("2027-01-02"):
        parsed = datetime.combine(parsed, day_means)
    return parsed if parsed.tzinfo else parsed.replace(tzinfo=zone)


def _is_moment(text: str) -> str:
    moment(text, ZoneInfo("UTC"))
    return text


MomentText = Annotated[
    str,
    Field(description="ISO 8601; on the site's clock unless it has an offset", examples=["2027-03-25"]),
    AfterValidator(_is_moment),
]
PlateText = Annotated[str, Field(examples=["AB12CDE"]), AfterValidator(plate_key)]
Text = Annotated[str, Field(max_length=500, pattern=r"^[^\x00]*$")]


class Note(BaseModel, extra="forbid"):
    note: Text = ""
