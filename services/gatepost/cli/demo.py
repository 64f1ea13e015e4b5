"""The `gatepost demo` command."""

import shlex
import sys
import tempfile
from pathlib import Path
from typing import Annotated

import typer

from gatepost.cli.options import site_settings
from gatepost.domain.access import Role


def demo(
    port: Annotated[int, typer.Option(min=0, max=65535, help="The HTTP port; 0 takes a free one.")] = 0,
    stay: Annotated[
        bool | None,
        typer.Option(
            "--stay/--exit",
            help="Keep serving until Ctrl-C, or stop after the last car.",
            show_default="stay in a terminal",
        ),
    ] = None,
    save: Annotated[
        Path | None, typer.Option(metavar="DIR", file_okay=False, help="Keep the cars' pictures, plain and drawn on.")
    ] = None,
    data: Annotated[
        Path | None, typer.Option(metavar="DIR", file_okay=False, help="Where the throw-away site's folder is made.")
    ] = None,
) -> None:
    """Run a throw-away site with simulated traffic, through the real HTTP route and the real models.

    It never touches a real site: it has a folder of its own, and ignores GATEPOST_DATABASE_URL and GATEPOST_REDIS_URL.
    """
    from gatepost.cli.verdicts import print_verdicts
    from gatepost.demo.run import ADMIN, CAMERA, drive_cars_up, keep_cars_coming, running_demo, throw_away
    from gatepost.web.server import run_until_stopped

    async def run(folder: Path, pictures: Path) -> None:
        async with running_demo(throw_away(site_settings(folder)), port) as site:
            print_verdicts("Who arrives", [*await drive_cars_up(site, pictures)])
            guard, camera = (f"curl -H 'Authorization: Bearer {site.keys[role]}'" for role in (Role.GUARD, Role.CAMERA))
            frame = shlex.quote(f"@{pictures / 'resident.jpg'}")
            print(f"\nConsole:   {site.address}\nSign in:   {ADMIN} / {site.password}", flush=True)
            if not (sys.stdout.isatty() if stay is None else stay):
                print("The site has now stopped. Pass --stay to use its console.")
                return
            print(f"Pictures:  {pictures}\n\nList the decisions:\n  {guard} {site.address}/v1/decisions")
            print(f"Send a frame:\n  {camera} --data-binary {frame} {site.address}/v1/cameras/{CAMERA}/frames")
            print("\nMore cars keep coming. Ctrl-C stops the site and deletes it.", flush=True)
            await keep_cars_coming(site)

    for folder in filter(None, (data, save)):
        folder.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(prefix="gatepost-demo-", dir=data) as scratch:
        run_until_stopped(run(Path(scratch), save or Path(scratch)))
