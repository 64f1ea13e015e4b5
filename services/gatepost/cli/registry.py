"""The `gatepost registry` commands."""

from pathlib import Path
from typing import Annotated

import typer

from gatepost.application.spreadsheets.dates import DateOrder
from gatepost.cli.options import DEFAULT_DATA, Data, open_site, print_table, site_settings
from gatepost.domain.audit import COMMAND_LINE
from gatepost.platform.progress import console

app = typer.Typer(help="The vehicles that may enter.")


@app.command("import")
def import_file(
    file: Annotated[Path, typer.Argument(exists=True, dir_okay=False, help="A CSV or xlsx file.")],
    replace: Annotated[bool, typer.Option("--replace", help="Also remove the registrations not listed.")] = False,
    date_order: Annotated[DateOrder | None, typer.Option(help="How to read dates such as 01/02/2027.")] = None,
    data: Data = DEFAULT_DATA,
) -> None:
    """Add or update registrations by plate: all rows or none.

    The columns are `plate` and, if you wish, `holder`, `make`, `model`, `permit` (a design's name), `group`,
    `valid_from`, `valid_until` (that day included) and `status` (active or blocked). A column that the file lacks is
    left as it is. A blank cell clears its field, but a blank status never unblocks.
    """
    from gatepost.application import permits, registry
    from gatepost.application.spreadsheets.importing import read_import
    from gatepost.application.spreadsheets.sheet import MAX_BYTES
    from gatepost.domain.registry import summary

    with file.open("rb") as opened:
        found = read_import(opened.read(MAX_BYTES + 1), site_settings(data).time_zone, date_order)
    site = open_site(data)
    print(summary(registry.apply_import(site, found.entries, replace, COMMAND_LINE)))
    if found.ignored_columns:
        console.print(f"Columns not used: {', '.join(map(repr, found.ignored_columns))}")
    for warning in found.warnings:
        console.print(warning)
    for design in permits.find_untaught(site, (entry.get("permit") for entry in found.entries)):
        console.print(f"The design {design!r} is not taught: its holders go to review until `gatepost permit add`.")


@app.command("list")
def list_registrations(data: Data = DEFAULT_DATA) -> None:
    """Show the registrations."""
    from gatepost.application import registry

    registrations = registry.list_registrations(open_site(data))
    rows = [
        [
            *(text or "-" for text in (each.typed_plate, each.holder, each.make, each.model, each.permit, each.group)),
            *(f"{moment:%F %R}" if moment else "-" for moment in (each.valid_from, each.valid_until)),
            "blocked" if each.blocked else "active",
        ]
        for each in registrations
    ]
    print_table(["Plate", "Holder", "Make", "Model", "Permit", "Group", "From", "Until", "Status"], rows)
