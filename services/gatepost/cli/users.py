"""The `gatepost users` commands."""

import secrets
from enum import StrEnum, auto
from typing import Annotated

import typer

from gatepost.cli.options import DEFAULT_DATA, Data, open_site, print_table
from gatepost.domain.access import Role
from gatepost.domain.audit import COMMAND_LINE

app = typer.Typer(help="Who may sign in to the console.")


class StaffRole(StrEnum):
    """The roles that a user can have."""

    GUARD = auto()
    ADMIN = auto()


@app.command("set")
def set_account(
    name: str,
    role: Annotated[StaffRole, typer.Option(help="A guard answers and searches; an admin also runs the site.")],
    ask: Annotated[bool, typer.Option("--ask", help="Ask for the password in place of making one up.")] = False,
    data: Data = DEFAULT_DATA,
) -> None:
    """Create a user, or give one a new role and password. Prints the password that it made up."""
    from gatepost.application.accounts import set_user

    password = (
        typer.prompt("Password", hide_input=True, confirmation_prompt=True, err=True)
        if ask
        else secrets.token_urlsafe(12)
    )
    set_user(open_site(data), name, Role(role), password, COMMAND_LINE)
    if not ask:
        print(password)


@app.command("list")
def list_users(data: Data = DEFAULT_DATA) -> None:
    """Show the users."""
    from gatepost.application import accounts

    print_table(["Name", "Role"], [[each.name, each.role] for each in accounts.list_users(open_site(data))])
