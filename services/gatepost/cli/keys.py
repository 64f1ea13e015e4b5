"""The `gatepost keys` commands."""

from typing import Annotated

import typer

from gatepost.cli.options import DEFAULT_DATA, Data, open_site, print_table
from gatepost.domain.access import Permission, Role
from gatepost.domain.accounts import SCOPES, Key, gates_in_words
from gatepost.domain.audit import COMMAND_LINE

app = typer.Typer(help="Keys for cameras and programs.")
OnlyGates = Annotated[list[str] | None, typer.Option("--gate", help="Limit it to this gate. Repeat it for more.")]


@app.command()
def create(
    name: Annotated[str, typer.Argument(help="Whose key it is. For a camera, the name in its URL.")],
    role: Annotated[
        Role, typer.Option(help="A camera sends frames, an integration has only its scopes, and the rest act as staff.")
    ] = Role.INTEGRATION,
    scopes: Annotated[
        list[Permission] | None,
        typer.Option("--scope", metavar="SCOPE", help=f"What it may do. Repeat it for more: {', '.join(SCOPES)}."),
    ] = None,
    gates: OnlyGates = None,
    data: Data = DEFAULT_DATA,
) -> None:
    """Print a new key. Only its hash is stored, so it cannot be shown again."""
    from gatepost.application.keys import create_key

    limit = frozenset(gates) if gates else None
    print(create_key(open_site(data), name, role, COMMAND_LINE, frozenset(scopes or ()), limit))


@app.command()
def digest(
    camera: Annotated[str, typer.Argument(help="The user name is this, or the word camera.")], data: Data = DEFAULT_DATA
) -> None:
    """Print a new password for a camera that signs in with HTTP Digest. A key does not work there."""
    from gatepost.application.keys import create_digest_password

    print(create_digest_password(open_site(data), camera, COMMAND_LINE))


def print_keys(keys: list[Key]) -> None:
    rows = [
        [
            *(key.id, key.name, key.role + " (Digest)" * key.for_digest, f"{key.created:%F %R} UTC"),
            "; ".join([*key.scopes, *([] if key.gates is None else [f"at {gates_in_words(key.gates)}"])]),
        ]
        for key in keys
    ]
    print_table(["Id", "Name", "Role", "Created", "Limits"], rows)


@app.command("list")
def list_keys(data: Data = DEFAULT_DATA) -> None:
    """Show the keys that exist."""
    from gatepost.application import keys

    print_keys(keys.list_keys(open_site(data)))


@app.command()
def revoke(
    wanted: Annotated[str, typer.Argument(metavar="ID", help="From `gatepost keys list`.")], data: Data = DEFAULT_DATA
) -> None:
    """Stop a key from working, at once."""
    from gatepost.application.keys import revoke_key

    revoke_key(open_site(data), wanted, COMMAND_LINE)
    print(f"Revoked {wanted}.")
