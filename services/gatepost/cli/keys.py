from typing import Annotated

import typer

from gatepost.cli.options import DEFAULT_DATA, Data, print_table, site_transaction
from gatepost.domain.access import Role

app = typer.Typer(help="Keys for cameras and staff.")


@app.command()
def create(
    name: Annotated[str, typer.Argument(help="Whose key it is. For a camera, the name in its URL.")],
    role: Annotated[Role, typer.Option(help="A camera sends frames; guards and admins read decisions.")],
    data: Data = DEFAULT_DATA,
) -> None:
    """Print a new key. Only its hash is stored, so it cannot be shown again."""
    from gatepost.auth.keys import create_key

    with site_transaction(data) as session:
        key = create_key(session, name, role)
    print(key)


@app.command()
def digest(camera: Annotated[str, typer.Argument(help="Also the user name.")], data: Data = DEFAULT_DATA) -> None:
    """Print a new password for a camera that signs in with HTTP Digest. A key does not work there."""
    from gatepost.auth.keys import create_digest_password

    with site_transaction(data) as session:
        password = create_digest_password(session, camera)
    print(password)


@app.command("list")
def list_keys(data: Data = DEFAULT_DATA) -> None:
    """Show the keys that exist."""
    from gatepost.auth.keys import all_keys, key_id

    with site_transaction(data) as session:
        rows = [
            [key_id(key), key.name, key.role + " (Digest)" * key.for_digest, f"{key.created:%F %R} UTC"]
            for key in all_keys(session)
        ]
    print_table(["Id", "Name", "Role", "Created"], rows)


@app.command()
def revoke(
    wanted: Annotated[str, typer.Argument(metavar="ID", help="From `gatepost keys list`.")], data: Data = DEFAULT_DATA
) -> None:
    """Stop a key from working, at once."""
    from gatepost.auth.keys import revoke_key

    with site_transaction(data) as session:
        revoke_key(session, wanted)
    print(f"Revoked {wanted}.")
