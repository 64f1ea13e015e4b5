from dataclasses import dataclass

from gatepost.sighting import Lane


@dataclass(frozen=True)
class Brief:
    """What a gateway is told before it looks at a frame."""

    revision: str
    heads: dict[str, bytes]
    """By network. Empty when the gateway already has this revision."""
    lane: Lane
