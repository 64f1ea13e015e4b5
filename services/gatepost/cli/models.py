from pathlib import Path
from typing import Annotated

import typer

from gatepost.cli.options import DEFAULT_DATA, Data, site_settings

app = typer.Typer(help="The six models.")


@app.command()
def export(
    folder: Annotated[Path, typer.Argument(metavar="DIR", file_okay=False, help="Created if it is not there.")],
    data: Data = DEFAULT_DATA,
) -> None:
    """Write a complete Triton model repository, with the hub's weights and the site's own versions.

    The same folder serves a site that is offline: set GATEPOST_MODEL_DIR to it.
    """
    from gatepost.wiring import repository_of

    repository_of(site_settings(data)).export(folder)
    print(f"Wrote six models to {folder}.")
