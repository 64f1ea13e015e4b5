"""The filters of a search for decisions, and its cursor."""

from datetime import UTC, datetime, time, timedelta
from typing import Any
from uuid import UUID
from zoneinfo import ZoneInfo

from pydantic import BaseModel, Field, model_validator

from gatepost.decision.fields import MomentText, PlateText, Text, moment
from gatepost.domain.access import NAME
from gatepost.domain.decision import Decision
from gatepost.domain.reasons import Reason
from gatepost.domain.verdict import Outcome
from gatepost.storage.decisions import Search

_EPOCH, _MICROSECOND = datetime.fromtimestamp(0, UTC), timedelta(microseconds=1)


class DecisionFilter(BaseModel, extra="forbid"):
    plate: PlateText | None = None
    plate_part: PlateText | None = None
    holder: Text | None = None
    outcome: Outcome | None = None
    reason: Reason | None = None
    gate: str | None = Field(None, pattern=f"^({NAME})?$")
    camera: str | None = Field(None, pattern=f"^({NAME})?$")
    make: Text | None = None
    model: Text | None = None
    vehicle_type: Text | None = None
    since: MomentText | None = None
    until: MomentText | None = None

    @model_validator(mode="before")
    @classmethod
    def blank_is_unset(cls, values: dict[str, Any]) -> dict[str, Any]:
        return {name: value for name, value in values.items() if value != "" or name not in cls.model_fields}

    def search(self, zone: ZoneInfo) -> Search:
        since = moment(self.since, zone) if self.since else None
        until = moment(self.until, zone, time.max) if self.until else None
        return Search(**self.model_dump() | {"since": since, "until": until})


class DecisionQuery(DecisionFilter):
    limit: int = Field(50, ge=1, le=1000)
    cursor: str | None = Field(None, pattern=r"^([0-9]{1,17}-[0-9a-f]{32})?$")


def cursor_after(decision: Decision) -> str:
    return f"{(decision.time - _EPOCH) // _MICROSECOND}-{UUID(decision.id).hex}"


def position_of(cursor: str) -> tuple[datetime, UUID]:
    microseconds, decision_id = cursor.split("-")
    return _EPOCH + int(microseconds) * _MICROSECOND, UUID(decision_id)
