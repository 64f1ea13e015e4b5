"""The commands for running a site: `gatepost doctor`, `backup`, `restore` and `migrate`."""

import asyncio
from pathlib import Path
from typing import Annotated

import typer

from gatepost.cli.options import DEFAULT_DATA, Data, open_site, print_table, site_settings


def doctor(data: Data = DEFAULT_DATA) -> None:
    """Name what is wrong with this set-up. The exit status is 1 if there is a problem."""
    from gatepost.bootstrap.wiring import run_doctor

    findings = asyncio.run(run_doctor(site_settings(data)))
    print_table(["State", "Of", "Finding"], [[each.level, each.subject, each.text] for each in findings])
    raise typer.Exit(any(each.level == "problem" for each in findings))


def backup(
    file: Annotated[Path, typer.Argument(dir_okay=False, help="A new zip file. It holds plates and secrets.")],
    data: Data = DEFAULT_DATA,
) -> None:
    """Write the site's database and its own models to one file. The server may keep running."""
    from gatepost.application.operations.backups import back_up

    back_up(site_settings(data), file)
    print(f"Wrote {file}.")


def restore(
    file: Annotated[Path, typer.Argument(exists=True, dir_okay=False, help="From `gatepost backup`.")],
    data: Data = DEFAULT_DATA,
) -> None:
    """Put a backup in place of the site, whose server must be stopped. What was there is kept beside it."""
    from gatepost.application.operations import backups

    aside = backups.restore(site_settings(data), file)
    print(f"Restored {file}." + (f" The site as it was is in {aside}: delete that once all is well." if aside else ""))


def migrate(data: Data = DEFAULT_DATA) -> None:
    """Bring the database up to date. Every other command does so too; this one does nothing else."""
    open_site(data)
    print("The database is up to date.")
