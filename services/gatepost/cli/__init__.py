"""The `gatepost` command. Each command imports what it needs, so that `--help` is quick."""

import logging
import sys

import typer

from gatepost.cli import check, demo, erase, keys, models, permit, registry, serve, site, train, users, watch
from gatepost.errors import Unavailable, UserError
from gatepost.progress import console

app = typer.Typer(
    help="Gate access that checks plate, permit and car together. New here? Run `gatepost demo`.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
    rich_markup_mode="markdown",
)
for command in (demo.demo, check.check, serve.serve, serve.gateway, serve.decision, watch.watch, erase.erase):
    app.command()(command)
for name, group in {
    "registry": registry,
    "permit": permit,
    "site": site,
    "users": users,
    "keys": keys,
    "train": train,
    "models": models,
}.items():
    app.add_typer(group.app, name=name, no_args_is_help=True)


def main() -> None:
    logging.basicConfig(format="%(asctime)s %(levelname)s %(message)s")
    try:
        app()
    except (UserError, Unavailable, OSError) as error:
        console.print(f"Error: {error}", style="red")
        sys.exit(1)
