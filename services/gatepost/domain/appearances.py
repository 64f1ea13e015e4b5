"""What is remembered of how a vehicle looked."""

from pydantic import Field

from gatepost.domain.frozen import Frozen


class PastAppearance(Frozen):
    """How a vehicle looked in one passage."""

    embedding: list[int] = Field(alias="likeness")
    colour: str | None
    dark: bool
