"""The `gatepost permit` commands."""

import sys
from collections.abc import Iterable
from datetime import date
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from gatepost.cli.options import DEFAULT_DATA, Data, open_site, print_table
from gatepost.domain.audit import COMMAND_LINE
from gatepost.platform.errors import UserError
from gatepost.platform.progress import console

if TYPE_CHECKING:
    from gatepost.application.site import Site
    from gatepost.domain.cut_outs import Correction
    from gatepost.enrolment.permit.photo import CutOut

app = typer.Typer(help="The site's permit designs and their editions.")
OPEN = "none"
"""The word for a day that is left open."""
Name = Annotated[str, typer.Argument(help="The design's name, as in the registry's `permit` column.")]
FirstDay = Annotated[str | None, typer.Option(metavar="DAY", help="The edition's first day, such as 2027-09-01.")]
LastDay = Annotated[str | None, typer.Option(metavar="DAY", help="Its last day, on which it still admits.")]


def _day(text: str | None, otherwise: date | None = None) -> date | None:
    try:
        return otherwise if text is None else None if text == OPEN else date.fromisoformat(text)
    except ValueError as error:
        raise UserError(f"{text!r} is not a day. Write it as 2027-09-01.") from error


def _warn(warnings: Iterable[str]) -> None:
    for warning in warnings:
        console.print(f"Warning: {warning}", style="yellow")


def _cut_outs(site: "Site", paths: list[Path], correction: "Correction", preview: Path | None) -> list["CutOut"]:
    """Cuts the permit out of each picture, and draws them all into `preview` if that is given."""
    from gatepost.application.permits import cut_out_permit
    from gatepost.bootstrap.wiring import job_runner
    from gatepost.enrolment.permit.preview import side_by_side, write_sheet
    from gatepost.vision.picture import read_picture

    cut_outs, rows = [], []
    for path in paths:
        picture = read_picture(path, "RGBA")
        try:
            cut_outs.append(cut_out_permit(site, job_runner(), picture, correction))
        except UserError as error:
            raise UserError(f"{path}: {error}") from error
        console.print(f"{path}: the permit is at {' '.join(map(str, cut_outs[-1].box.rounded()))}.")
        rows.append(side_by_side(picture, cut_outs[-1]))
    if preview:
        write_sheet(rows, preview)
    return cut_outs


@app.command()
def add(
    name: Name,
    pictures: Annotated[list[Path], typer.Argument(help="The artwork, or photos of it on a windshield.")],
    edition: Annotated[str | None, typer.Option(help="The edition, such as 2027. It is made if it is new.")] = None,
    first_day: FirstDay = None,
    last_day: LastDay = None,
    preview: Annotated[
        Path | None,
        typer.Option(
            metavar="PNG", dir_okay=False, help="Draw the cut-outs into this file and try them. Store nothing."
        ),
    ] = None,
    box: Annotated[
        tuple[int, int, int, int] | None,
        typer.Option(metavar="X0 Y0 X1 Y1", help="Roughly where the permit is, if the wrong thing is cut out."),
    ] = None,
    outline: Annotated[str, typer.Option(metavar='"X,Y X,Y X,Y"', help="Its exact corners, in order.")] = "",
    white: Annotated[
        tuple[int, int] | None, typer.Option(metavar="X Y", help="A point that is white on the real permit.")
    ] = None,
    keep_colours: Annotated[bool, typer.Option("--keep-colours", help="Leave the photo's hues as they are.")] = False,
    data: Data = DEFAULT_DATA,
) -> None:
    """Teach a permit design, a new edition, or more pictures. It goes live only if it passes a trial."""
    from gatepost.application.editions import term_warnings
    from gatepost.application.permits import get_design, teach_design
    from gatepost.bootstrap.wiring import job_runner
    from gatepost.domain.cut_outs import Correction, points_in
    from gatepost.domain.editions import Term

    days, correction = Term(_day(first_day), _day(last_day)), Correction(box, points_in(outline), white, keep_colours)
    if preview and preview.resolve() in {each.resolve() for each in pictures}:
        raise UserError("The preview would overwrite one of the pictures. Give it a file of its own.")
    cut_outs = _cut_outs(site := open_site(data), pictures, correction, preview)
    lesson = teach_design(
        site, job_runner(), name, cut_outs, COMMAND_LINE, edition=edition, days=days, dry_run=bool(preview)
    )
    console.print(
        f"In simulation it was recognised on {lesson.trial.verified:.0%} of windshields, "
        f"and passed in {lesson.trial.wrong_colour:.0%} of other colours."
    )
    _warn(lesson.warnings + ([] if preview else term_warnings(get_design(site, name))))
    print(f"Nothing was stored. See the cut-outs in {preview}." if preview else f"Learned the design {lesson.edition}.")


@app.command()
def days(
    name: Name,
    edition: Annotated[str, typer.Argument(help="The edition. The one without a name is written as a dash.")],
    first_day: FirstDay = None,
    last_day: LastDay = None,
    data: Data = DEFAULT_DATA,
) -> None:
    """Set an edition's first or last day. `none` leaves that end open."""
    from gatepost.application.editions import set_days
    from gatepost.application.permits import get_design
    from gatepost.domain.editions import Term

    if first_day is None and last_day is None:
        raise UserError("Give --first-day, --last-day or both.")
    before = get_design(site := open_site(data), name).edition(edition)
    term = Term(_day(first_day, before.first_day), _day(last_day, before.last_day))
    _warn(set_days(site, name, edition, term, COMMAND_LINE))
    print(f"The edition {before.key!r} of {name!r} admits {term}.")


@app.command()
def remove(
    name: Name,
    edition: Annotated[str | None, typer.Option(help="Forget only this edition.")] = None,
    picture: Annotated[str | None, typer.Option(metavar="ID", help="Forget only this picture.")] = None,
    data: Data = DEFAULT_DATA,
) -> None:
    """Forget a design, whose registrations then go to review, or only one of its editions or pictures."""
    from gatepost.application.editions import remove_edition
    from gatepost.application.permits import forget_design, remove_picture
    from gatepost.bootstrap.wiring import job_runner

    if edition is not None and picture is not None:
        raise UserError("Give --edition or --picture, not both.")
    if picture is not None:
        remove_picture(open_site(data), job_runner(), name, picture, COMMAND_LINE)
        print(f"Removed the picture {picture} of {name!r}.")
    elif edition is not None:
        _warn(remove_edition(open_site(data), job_runner(), name, edition, COMMAND_LINE))
        print(f"Removed the edition {edition!r} of {name!r}.")
    else:
        forget_design(open_site(data), job_runner(), name, COMMAND_LINE)
        print(f"Removed the design {name!r}.")


@app.command("list")
def list_designs(data: Data = DEFAULT_DATA) -> None:
    """Show the designs that have been taught."""
    from gatepost.application import permits

    designs = permits.list_designs(open_site(data))
    print_table(["Design", "Pictures"], [[each.name, str(each.pictures)] for each in designs])


@app.command()
def show(
    name: Name,
    save: Annotated[
        Path | None, typer.Option(metavar="DIR", file_okay=False, help="Write each picture there, named by its id.")
    ] = None,
    data: Data = DEFAULT_DATA,
) -> None:
    """Show a design's editions, with their days and the ids of their pictures."""
    from gatepost.application.editions import term_warnings
    from gatepost.application.permits import get_design, get_picture

    design = get_design(site := open_site(data), name)
    rows = [
        [
            each.name or each.key,
            str(each.first_day or OPEN),
            str(each.last_day or OPEN),
            "retired" if design.retired else each.status.replace("_", " "),
            " ".join(each.pictures),
        ]
        for each in design.editions
    ]
    print_table(["Edition", "First day", "Last day", "Today", "Pictures"], rows)
    _warn(term_warnings(design))
    if save:
        save.mkdir(parents=True, exist_ok=True)
        for picture in (picture for each in design.editions for picture in each.pictures):
            (save / f"{picture}.png").write_bytes(get_picture(site, name, picture))


@app.command()
def outdated(
    name: Name, csv: Annotated[bool, typer.Option("--csv", help="Print CSV.")] = False, data: Data = DEFAULT_DATA
) -> None:
    """List who still shows an older edition than the newest, and who has not been seen with any."""
    from gatepost.application.editions import export_outdated, list_outdated, outdated_row
    from gatepost.application.spreadsheets.sheet import csv_lines

    site = open_site(data)
    if csv:
        sys.stdout.buffer.writelines(line.encode() for line in csv_lines(export_outdated(site, name, COMMAND_LINE)))
    else:
        rows = [outdated_row(site, each) for each in list_outdated(site, name)]
        print_table(["Plate", "Holder", "Edition", "Last seen"], rows)
