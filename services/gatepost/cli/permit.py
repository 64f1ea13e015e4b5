from pathlib import Path
from typing import Annotated

import typer

from gatepost.cli.options import DEFAULT_DATA, Data, print_table, site_transaction
from gatepost.cli.teach import teach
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
    from gatepost.domain.geometry import Box
    from gatepost.vision.picture import read_picture

    read = [read_picture(path, "RGBA") for path in pictures]
    for warning in teach(data, lambda trainer: trainer.add_permit(name, read, box and Box(*box))):
        console.print(f"Warning: {warning}", style="yellow")
    print(f"Learned the design {name!r}.")


@app.command()
def remove(name: Name, data: Data = DEFAULT_DATA) -> None:
    """Forget a design. Registrations that name it go to review."""
    teach(data, lambda trainer: trainer.remove_permit(name))
    print(f"Removed the design {name!r}.")


@app.command("list")
def list_designs(data: Data = DEFAULT_DATA) -> None:
    """Show the designs that have been taught."""
    from gatepost.inference.runtime import Model
    from gatepost.storage.examples import example_counts

    with site_transaction(data) as session:
        counts = example_counts(session, Model.STICKER_VERIFIER)
    print_table(["Design", "Pictures"], [[*name, str(count)] for name, count in sorted(counts.items())])
