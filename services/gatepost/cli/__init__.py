"""The `gatepost` command. Each command imports what it needs, so that `--help` is quick."""

import logging
import signal
import sys

import typer

from gatepost.cli import check, demo, keys, models, permit, registry, serve, site, train, watch
from gatepost.errors import Unavailable, UserError
from gatepost.progress import console

app = typer.Typer(
    help="Gate access that checks plate, permit and car together. New here? Run `gatepost demo`.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
    rich_markup_mode="markdown",
)
for command in (demo.demo, check.check, serve.serve, serve.gateway, serve.decision, watch.watch):
    app.command()(command)
for name, group in {
    "registry": registry,
    "permit": permit,
    "site": site,
    "keys": keys,
    "train": train,
    "models": models,
}.items():
    app.add_typer(group.app, name=name, no_args_is_help=True)


def main() -> None:
    logging.basicConfig(format="%(asctime)s %(levelname)s %(message)s")
    # Unwinds as Ctrl-C does, so that pulses in flight finish and the demo's site is deleted.
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    try:
        app()
    except (UserError, Unavailable, OSError) as error:
        console.print(f"Error: {error}", style="red")
        sys.exit(1)
