"""The table of staff's marks on decisions. A change here needs a migration."""

from datetime import datetime
from uuid import UUID

from sqlmodel import Field, SQLModel


class MarkRow(SQLModel, table=True):
    """A mark on a decision, or a decision that has been drawn for the sample and waits for one."""

    __tablename__ = "mark"
    decision: UUID = Field(primary_key=True, foreign_key="decision.id", ondelete="CASCADE")
    decided: str
    """Gatepost's own outcome at the time. If a later frame changes that, the row no longer counts."""
    sampled: bool = False
    due: bool = False
    """Whether it has been drawn, and not marked since."""
    judgement: str | None = None
    note: str = ""
    actor: str = ""
    time: datetime | None = None
