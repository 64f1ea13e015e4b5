from typing import Annotated

import typer

from gatepost.cli.options import DEFAULT_DATA, Data, site_settings
from gatepost.errors import UserError
from gatepost.names import plate_key


def erase(
    plate: str,
    yes: Annotated[bool, typer.Option("--yes", help="Do not ask first.")] = False,
    data: Data = DEFAULT_DATA,
) -> None:
    """Erase all that is held about a plate: its registration, passes, block, decisions and pictures."""
    from gatepost.decision.erasure import erase_plate
    from gatepost.decision.service import DecisionService
    from gatepost.decision.store.audit import COMMAND_LINE

    try:
        key = plate_key(plate)
    except ValueError as error:
        raise UserError(str(error)) from None
    if not yes:
        typer.confirm(f"Erase all about {key}? This cannot be undone.", abort=True, err=True)
    print(f"Erased {key}, with {erase_plate(DecisionService(site_settings(data)), key, COMMAND_LINE)} decisions.")
