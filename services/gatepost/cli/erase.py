"""The `gatepost erase` command."""

from typing import Annotated

import typer

from gatepost.cli.options import DEFAULT_DATA, Data, open_site
from gatepost.domain.audit import COMMAND_LINE
from gatepost.domain.plate_keys import plate_key, typed_plate
from gatepost.platform.errors import UserError


def erase(
    plate: str,
    yes: Annotated[bool, typer.Option("--yes", help="Do not ask first.")] = False,
    data: Data = DEFAULT_DATA,
) -> None:
    """Erase all that is held about a plate: its registration, passes, block, decisions and pictures."""
    from gatepost.application.erasure import erase_plate

    try:
        typed = typed_plate(plate)
    except ValueError as error:
        raise UserError(str(error)) from None
    if not yes:
        typer.confirm(f"Erase all about {typed}? This cannot be undone.", abort=True, err=True)
    print(f"Erased {plate_key(typed)}, with {erase_plate(open_site(data), typed, COMMAND_LINE)} decisions.")
