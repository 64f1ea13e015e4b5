"""The `gatepost permit` commands."""

from pathlib import Path
from typing import Annotated

import typer

from gatepost.cli.options import DEFAULT_DATA, Data, open_site, print_table
from gatepost.domain.audit import COMMAND_LINE
from gatepost.platform.progress import console

app = typer.Typer(help="The site's permit designs.")
Name = Annotated[str, typer.Argument(help="The design's name, as in the registry's `permit` column.")]


@app.command()
def add(
    name: Name,
    pictures: Annotated[list[Path], typer.Argument(help="The artwork, or photos of it on a windshield.")],
    box: Annotated[
        tuple[int, int, int, int] | None,
        typer.Option(metavar="X0 Y0 X1 Y1", help="Where the permit is, if the wrong thing in a photo was learned."),
    ] = None,
    data: Data = DEFAULT_DATA,
) -> None:
    """Teach the site a permit design, or more pictures of one. A running gateway takes it up at once."""
    from gatepost.application.permits import teach_design
    from gatepost.bootstrap.wiring import job_runner
    from gatepost.domain.geometry import Box
    from gatepost.vision.picture import read_picture

    read = [read_picture(path, "RGBA") for path in pictures]
    for warning in teach_design(open_site(data), job_runner(), name, read, box and Box(*box), COMMAND_LINE):
        console.print(f"Warning: {warning}", style="yellow")
    print(f"Learned the design {name!r}.")


@app.command()
def remove(name: Name, data: Data = DEFAULT_DATA) -> None:
    """Forget a design. Registrations that name it go to review."""
    from gatepost.application.permits import forget_design
    from gatepost.bootstrap.wiring import job_runner

    forget_design(open_site(data), job_runner(), name, COMMAND_LINE)
    print(f"Removed the design {name!r}.")


@app.command("list")
def list_designs(data: Data = DEFAULT_DATA) -> None:
    """Show the designs that have been taught."""
    from gatepost.application import permits

    designs = permits.list_designs(open_site(data))
    print_table(["Design", "Pictures"], [[each.name, str(each.pictures)] for each in designs])
