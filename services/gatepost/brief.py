"""What a gateway is told before it looks at a frame, and what it hands over afterwards."""

from dataclasses import dataclass

from gatepost.sighting import Lane


@dataclass(frozen=True)
class Brief:
    revision: str
    heads: dict[str, bytes]
    """By network. Empty when the gateway already has this revision."""
    lane: Lane
    decided: list[str]
    """The open passages that have their answer, so that more evidence would change nothing."""


@dataclass(frozen=True)
class Keepsake:
    """A picture, as that decision's evidence, that camera's snapshot, or both."""

    decision: str
    jpeg: bytes
    camera: str = ""
    front: bytes = b""
    """The masked front as a PNG, if the ruling asked for a sample."""
