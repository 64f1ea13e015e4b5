from pathlib import Path
from typing import Annotated

import typer

from gatepost.application.registry.dates import DateOrder
from gatepost.cli.options import DEFAULT_DATA, Data, print_table, site_settings, site_transaction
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
    from gatepost.application.registry.importing import read_import
    from gatepost.application.registry.sheet import MAX_BYTES
    from gatepost.domain.names import name_key
    from gatepost.storage.examples import enrolled_classes
    from gatepost.storage.registrations import apply_import, summary

    with file.open("rb") as opened:
        found = read_import(opened.read(MAX_BYTES + 1), site_settings(data).time_zone, date_order)
    with site_transaction(data) as session:
        plan, taught = apply_import(session, found.entries, replace), enrolled_classes(session).designs
    print(summary(plan))
    if found.ignored_columns:
        console.print(f"Columns not used: {', '.join(map(repr, found.ignored_columns))}")
    for design in sorted({entry.get("permit") or "" for entry in found.entries} - {""}):
        if name_key(design) not in taught:
            console.print(f"The design {design!r} is not taught: its holders go to review until `gatepost permit add`.")


@app.command("list")
def list_registrations(data: Data = DEFAULT_DATA) -> None:
    """Show the registrations."""
    from gatepost.storage.registrations import find_registrations

    with site_transaction(data) as session:
        registrations = find_registrations(session).values()
    rows = [
        [
            *(text or "-" for text in (each.plate, each.holder, each.make, each.model, each.permit, each.group)),
            *(f"{moment:%F %R}" if moment else "-" for moment in (each.valid_from, each.valid_until)),
            "blocked" if each.blocked else "active",
        ]
        for each in registrations
    ]
    print_table(["Plate", "Holder", "Make", "Model", "Permit", "Group", "From", "Until", "Status"], rows)
