"""The parts in which an evaluation gives its results."""

from collections.abc import Iterator
from typing import NamedTuple


class Table(NamedTuple):
    """A table of results, as text."""

    headings: list[str]
    rows: list[list[str]]


Report = Iterator[str | Table]
"""Lines and tables, each yielded as soon as it is known."""
