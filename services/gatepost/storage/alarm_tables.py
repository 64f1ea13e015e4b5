"""The tables of alarms and notifications. A change here needs a migration."""

from datetime import datetime
from uuid import UUID

from sqlalchemy import Index, text
from sqlmodel import Field, SQLModel

_OPEN = text("cleared IS NULL")


class AlarmRow(SQLModel, table=True):
    """An alarm. The database allows one open alarm of a kind for each subject, whichever replica raises it."""

    __tablename__ = "alarm"
    __table_args__ = (
        Index("alarm_open", "kind", "subject", unique=True, sqlite_where=_OPEN, postgresql_where=_OPEN),
        Index("alarm_by_subject", "kind", "subject", "raised"),
    )
    id: UUID = Field(primary_key=True)
    kind: str
    subject: str
    detail: str
    gate: str | None = None
    raised: datetime = Field(index=True)
    cleared: datetime | None = Field(default=None, index=True)
    times: int = 1
    acknowledged: datetime | None = None
    acknowledged_by: str | None = None
    announced: bool = False


class WatchRow(SQLModel, table=True):
    """The one row by which replicas take turns to look for faults."""

    __tablename__ = "watch"
    id: int = Field(primary_key=True)
    last_round: datetime
    since: datetime
    """Since when there have been rounds without a break, and so since when a camera could have been heard."""


class PaceRow(SQLModel, table=True):
    """How many notifications a channel has had lately."""

    __tablename__ = "pace"
    channel: str = Field(primary_key=True)
    rested: datetime
    """When it will have its whole allowance back."""
