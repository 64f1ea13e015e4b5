"""The `gatepost keys` commands."""

from typing import Annotated

import typer

from gatepost.cli.options import DEFAULT_DATA, Data, open_site, print_table
from gatepost.domain.access import Role
from gatepost.domain.audit import COMMAND_LINE

app = typer.Typer(help="Keys for cameras and staff.")


@app.command()
def create(
    name: Annotated[str, typer.Argument(help="Whose key it is. For a camera, the name in its URL.")],
    role: Annotated[Role, typer.Option(help="A camera sends frames; guards and admins read decisions.")],
    data: Data = DEFAULT_DATA,
) -> None:
    """Print a new key. Only its hash is stored, so it cannot be shown again."""
    from gatepost.application.accounts import create_key

    print(create_key(open_site(data), name, role, COMMAND_LINE))


@app.command()
def digest(camera: Annotated[str, typer.Argument(help="Also the user name.")], data: Data = DEFAULT_DATA) -> None:
    """Print a new password for a camera that signs in with HTTP Digest. A key does not work there."""
    from gatepost.application.accounts import create_digest_password

    print(create_digest_password(open_site(data), camera, COMMAND_LINE))


@app.command("list")
def list_keys(data: Data = DEFAULT_DATA) -> None:
    """Show the keys that exist."""
    from gatepost.application import accounts

    rows = [
        [key.id, key.name, key.role + " (Digest)" * key.for_digest, f"{key.created:%F %R} UTC"]
        for key in accounts.list_keys(open_site(data))
    ]
    print_table(["Id", "Name", "Role", "Created"], rows)


@app.command()
def revoke(
    wanted: Annotated[str, typer.Argument(metavar="ID", help="From `gatepost keys list`.")], data: Data = DEFAULT_DATA
) -> None:
    """Stop a key from working, at once."""
    from gatepost.application.accounts import revoke_key

    revoke_key(open_site(data), wanted, COMMAND_LINE)
    print(f"Revoked {wanted}.")
