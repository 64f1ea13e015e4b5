import secrets
from enum import StrEnum, auto
from typing import Annotated

import typer

from gatepost.cli.options import DEFAULT_DATA, Data, print_table, site_transaction
from gatepost.domain.access import Role

app = typer.Typer(help="Who may sign in to the console.")


class StaffRole(StrEnum):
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
    from gatepost.auth.users import set_user
    from gatepost.storage.audit import COMMAND_LINE

    password = (
        typer.prompt("Password", hide_input=True, confirmation_prompt=True, err=True)
        if ask
        else secrets.token_urlsafe(12)
    )
    with site_transaction(data) as session:
        set_user(session, name, Role(role), password, COMMAND_LINE)
    if not ask:
        print(password)


@app.command("list")
def list_users(data: Data = DEFAULT_DATA) -> None:
    """Show the users."""
    from gatepost.auth.users import all_users

    with site_transaction(data) as session:
        print_table(["Name", "Role"], [[each.name, each.role] for each in all_users(session)])
