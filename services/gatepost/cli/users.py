"""The `gatepost users` commands."""

import secrets
from enum import StrEnum, auto
from typing import Annotated

import typer

from gatepost.cli.keys import OnlyGates, print_keys
from gatepost.cli.options import DEFAULT_DATA, Data, open_site, print_table
from gatepost.domain.access import Role
from gatepost.domain.accounts import gates_in_words
from gatepost.domain.audit import COMMAND_LINE
from gatepost.platform.errors import UserError

app = typer.Typer(help="Who may sign in to the console.")


class StaffRole(StrEnum):
    """The roles that a user can have."""

    VIEWER = auto()
    GUARD = auto()
    ADMIN = auto()


@app.command("set")
def set_account(
    name: str,
    role: Annotated[
        StaffRole | None,
        typer.Option(
            help="A viewer only reads, a guard also answers, and an admin runs the site. By default it stays."
        ),
    ] = None,
    gates: OnlyGates = None,
    all_gates: Annotated[bool, typer.Option("--all-gates", help="Lift the user's limit to some gates.")] = False,
    ask: Annotated[bool, typer.Option("--ask", help="Ask for the password in place of making one up.")] = False,
    keep_password: Annotated[bool, typer.Option("--keep-password", help="Change only the role or the gates.")] = False,
    data: Data = DEFAULT_DATA,
) -> None:
    """Create a user, or reset a password and end a lock-out. Prints the password that it made up."""
    from gatepost.application.accounts import set_user

    if (gates and all_gates) or (ask and keep_password):
        raise UserError("--gate cannot go with --all-gates, nor --ask with --keep-password.")
    made_up = None if ask or keep_password else secrets.token_urlsafe(12)
    password = typer.prompt("Password", hide_input=True, confirmation_prompt=True, err=True) if ask else made_up
    limit = frozenset(gates) if gates else None if all_gates else ...
    set_user(open_site(data), name, Role(role) if role else None, password, COMMAND_LINE, limit)
    if made_up:
        print(made_up)


@app.command("list")
def list_users(data: Data = DEFAULT_DATA) -> None:
    """Show the users."""
    from gatepost.application import accounts

    rows = [
        [
            each.name,
            each.role,
            gates_in_words(each.gates),
            "single sign-on" * each.single_sign_on + "locked out" * each.locked_out,
        ]
        for each in accounts.list_users(open_site(data))
    ]
    print_table(["Name", "Role", "Gates", "Note"], rows)


@app.command()
def remove(
    name: str,
    revoke_keys: Annotated[bool, typer.Option("--revoke-keys", help="Revoke the keys of that name too.")] = False,
    data: Data = DEFAULT_DATA,
) -> None:
    """Remove a user, and show the keys of that name."""
    from gatepost.application.accounts import remove_user

    keys = remove_user(open_site(data), name, COMMAND_LINE, revoke_keys)
    print(f"Removed {name}.")
    if keys:
        print("These keys are revoked:" if revoke_keys else "These keys still work, until `gatepost keys revoke ID`:")
        print_keys(keys)
