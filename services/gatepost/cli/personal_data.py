"""The `gatepost export` and `gatepost erase` commands."""

import os
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from gatepost.cli.options import DEFAULT_DATA, Data, open_site, print_table
from gatepost.domain.audit import COMMAND_LINE
from gatepost.domain.plate_keys import typed_plate
from gatepost.platform.errors import UserError
from gatepost.platform.progress import console

if TYPE_CHECKING:
    from gatepost.application.site import Site
    from gatepost.domain.personal_data import Subject

Plate = Annotated[str | None, typer.Argument(show_default=False)]
HolderName = Annotated[
    str | None, typer.Option("--holder", help="A holder's name, reference, e-mail address or id, in place of a plate.")
]


def _subject(site: "Site", plate: str | None, holder: str | None) -> "Subject":
    from gatepost.application.personal_data import holder_named, holder_subject, plate_subject

    if holder and plate is None:
        return holder_subject(site, holder_named(site, holder))
    if plate is None or holder is not None:
        raise UserError("Give either a plate or --holder.")
    try:
        typed = typed_plate(plate)
    except ValueError as error:
        raise UserError(str(error)) from None
    return plate_subject(site, typed)


def export(
    output: Annotated[Path, typer.Option("--output", "-o", dir_okay=False, help="The ZIP file, which must be new.")],
    plate: Plate = None,
    holder: HolderName = None,
    data: Data = DEFAULT_DATA,
) -> None:
    """Export all that is held about a plate or a holder, with the pictures, as a ZIP file."""
    from gatepost.application.personal_export import export_all

    site = open_site(data)
    subject = _subject(site, plate, holder)
    if output.exists():
        raise UserError(f"{output} exists already.")
    pieces = export_all(site, subject, COMMAND_LINE)
    with open(output, "xb", opener=lambda path, flags: os.open(path, flags, 0o600)) as file:
        file.writelines(pieces)
    print(f"Exported all about {subject.name} to {output}.")


def erase(
    plate: Plate = None,
    holder: HolderName = None,
    yes: Annotated[bool, typer.Option("--yes", help="Do not ask first.")] = False,
    everyday_too: Annotated[
        bool, typer.Option("--everyday-too", help="Also take it out of notes that seem to use it as an ordinary word.")
    ] = False,
    data: Data = DEFAULT_DATA,
) -> None:
    """Erase all that is held about a plate, or about a holder and their vehicles. A block goes too."""
    from gatepost.application import erasure
    from gatepost.application.personal_data import what_is_held

    site = open_site(data)
    subject = _subject(site, plate, holder)
    if not yes:
        console.print(f"Held: {', '.join(what_is_held(site, subject, COMMAND_LINE).in_words) or 'nothing'}.")
        typer.confirm(f"Erase all about {subject.name}? This cannot be undone.", abort=True, err=True)
    gone = erasure.erase(site, subject, COMMAND_LINE, everyday_too=everyday_too)
    print(f"Erased {subject.name}, with {gone.counts.get('decision', 0)} decisions.")
    print(f"Gone: {', '.join(gone.in_words) or 'nothing, as nothing was held'}.")
    if kept := [["; ".join(each.places), each.text] for each in gone.notes if each.everyday]:
        print("These texts seem to mean something else, and were left. --everyday-too takes it out of them too.")
        print_table(["Where", "Text"], kept)
