"""What all commands share."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer
from platformdirs import user_data_path
from rich.console import Console
from rich.table import Table

if TYPE_CHECKING:
    from sqlmodel import Session

    from gatepost.settings import Settings

Data = Annotated[
    Path,
    typer.Option(
        metavar="DIR",
        envvar="GATEPOST_DATA",
        file_okay=False,
        help="The site folder, with its database and its own models. Created on first use.",
    ),
]
DEFAULT_DATA = user_data_path("gatepost")

results = Console(markup=False, highlight=False, emoji=False)


def site_settings(data: Path) -> "Settings":
    from gatepost.settings import load_settings

    return load_settings(data)


@contextmanager
def site_transaction(data: Path) -> Iterator["Session"]:
    from gatepost.decision.store.database import Database

    with Database(site_settings(data)).transaction() as session:
        yield session


def print_table(headings: list[str], rows: list[list[str]]) -> None:
    table = Table(box=None, pad_edge=False)
    for heading in headings:
        table.add_column(heading, overflow="fold")
    for row in rows:
        table.add_row(*("".join(each if each.isprintable() else " " for each in cell) for cell in row))
    # A pipe has no width to wrap at.
    (results if results.is_terminal else Console(markup=False, emoji=False, width=1000)).print(table)
