"""The database's tables. A change here needs a migration."""

from datetime import datetime
from typing import Any
from uuid import UUID, uuid4

from pydantic import NaiveDatetime
from sqlalchemy import JSON, Index
from sqlmodel import Field, SQLModel


class SiteRow(SQLModel, table=True):
    """One row. Revisions are random, so that no cache mistakes a restored database for the one it knew."""

    __tablename__ = "site"
    id: int = Field(default=1, primary_key=True)
    registry_revision: UUID = Field(default_factory=uuid4)
    heads_revision: UUID = Field(default_factory=uuid4)


class RegistrationRow(SQLModel, table=True):
    __tablename__ = "registration"
    plate: str = Field(primary_key=True)
    holder: str | None = None
    make: str | None = None
    model: str | None = None
    permit: str | None = None
    valid_from: NaiveDatetime | None = None
    valid_until: NaiveDatetime | None = None
    blocked: bool = False


class KeyRow(SQLModel, table=True):
    __tablename__ = "api_key"
    digest: str = Field(primary_key=True)
    name: str
    role: str
    created: datetime


class CameraRow(SQLModel, table=True):
    __tablename__ = "camera"
    name: str = Field(primary_key=True)
    last_frame: datetime | None = None
    open_passage: UUID | None = None


class DecisionRow(SQLModel, table=True):
    __tablename__ = "decision"
    __table_args__ = (
        Index("decision_by_time", "time", "id"),
        Index("decision_by_plate", "plate", "time"),
        Index("decision_by_registration", "registration", "time"),
        Index("decision_by_camera", "camera", "time"),
    )
    id: UUID = Field(default_factory=uuid4, primary_key=True)
    camera: str
    time: datetime
    outcome: str
    plate: str | None = None
    registration: str | None = None
    verdict: dict[str, Any] = Field(sa_type=JSON)


class LessonRow(SQLModel, table=True):
    """A picture that a head was learned from, kept so that the head can be fitted again."""

    __tablename__ = "lesson"
    network: str = Field(primary_key=True)
    digest: str = Field(primary_key=True)
    name: list[str] = Field(sa_type=JSON)
    png: bytes


class HeadRow(SQLModel, table=True):
    __tablename__ = "head"
    network: str = Field(primary_key=True)
    backbone: str
    data: bytes
