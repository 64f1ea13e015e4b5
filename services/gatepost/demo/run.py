"""Sets up a throw-away site, serves it, and drives the demo's cars up to its gate over HTTP."""

import asyncio
import random
import secrets
from collections.abc import AsyncIterator, Awaitable, Callable
from contextlib import asynccontextmanager, suppress
from dataclasses import dataclass
from itertools import cycle
from pathlib import Path

import httpx

from gatepost.application.accounts import set_user
from gatepost.application.imports import apply_import, read_listing
from gatepost.application.keys import create_key
from gatepost.application.site import Site
from gatepost.bootstrap.wiring import embedded_app, open_head_trainer
from gatepost.demo.site import DESIGN, VISITS, write_site_files
from gatepost.domain.access import Role
from gatepost.domain.audit import COMMAND_LINE
from gatepost.domain.decision import Decision
from gatepost.enrolment.permit.artwork import to_keep
from gatepost.platform.progress import console, track
from gatepost.platform.settings import Settings
from gatepost.synthesis.scene import arrival, empty_lane
from gatepost.vision.drawing import drawn
from gatepost.vision.picture import Pixels, encoded, read_picture
from gatepost.web.server import address_of, listen, serving

CAMERA = "main-gate"
ADMIN = "admin"
SECONDS_BETWEEN_CARS = 20
"""How often a car arrives once the first ones have been shown. Chosen by judgement."""


@dataclass(frozen=True)
class Demo:
    """A running demo site: its address and what is needed to sign in to it."""

    address: str
    keys: dict[Role, str]
    password: str
    """The password of the user ADMIN."""


def throw_away(settings: Settings) -> Settings:
    """Returns settings that cannot reach a real site's database or Redis."""
    return settings.model_copy(update={"database_url": None, "redis_url": None})


async def set_up_site(settings: Settings) -> dict[Role, str]:
    """Teaches the site its permit and cars, imports the registry, and returns a key for each role."""
    console.print("Setting up a site: one permit design, four models of car and four registrations")
    art, photos, registry = write_site_files(settings.data)
    async with open_head_trainer(settings) as trainer:
        await trainer.add_permit(DESIGN, [to_keep(read_picture(art, "RGBA"))])
        await trainer.add_makes_and_models(photos)
    site = Site(settings)
    apply_import(site, read_listing(site, registry.read_bytes())[0], COMMAND_LINE)
    names = {Role.CAMERA: CAMERA, Role.GUARD: "guard", Role.ADMIN: "admin"}
    return {role: create_key(site, name, role, COMMAND_LINE) for role, name in names.items()}


@asynccontextmanager
async def running_demo(settings: Settings, port: int) -> AsyncIterator[Demo]:
    """Sets up the site and serves it until the block ends."""
    listener, keys = listen("127.0.0.1", port), await set_up_site(settings)
    set_user(Site(settings), ADMIN, Role.ADMIN, password := secrets.token_urlsafe(12), COMMAND_LINE)
    async with embedded_app(settings) as app, serving(app, listener):
        yield Demo(address_of(listener), keys, password)


@asynccontextmanager
async def _camera(demo: Demo) -> AsyncIterator[Callable[[Pixels], Awaitable[Decision]]]:
    """Yields a function that sends a frame as the demo's camera."""
    headers = {"Authorization": f"Bearer {demo.keys[Role.CAMERA]}"}
    async with httpx.AsyncClient(base_url=demo.address, headers=headers, timeout=60, trust_env=False) as camera:

        async def send(pixels: Pixels) -> Decision:
            response = await camera.post(f"/v1/cameras/{CAMERA}/frames", content=encoded(pixels, "JPEG"))
            return Decision.model_validate_json(response.raise_for_status().content)

        yield send


async def drive_cars_up(demo: Demo, pictures: Path) -> list[tuple[str, Decision]]:
    """Sends each of the demo's cars to the gate, and saves its frame in `pictures`, plain and with its verdict."""
    decisions, rng = [], random.Random(2000)
    async with _camera(demo) as send:
        for visit in track(VISITS, "Cars arriving"):
            pixels, name = arrival(visit.car, rng).pixels, "-".join(visit.story.split()[1:])
            decision = await send(pixels)
            await send(empty_lane(rng))
            decisions.append((visit.story, decision))
            (pictures / f"{name}.jpg").write_bytes(encoded(pixels, "JPEG"))
            drawn(pixels, decision).save(pictures / f"{name}-verdict.jpg", quality=90)
    return decisions


async def keep_cars_coming(demo: Demo) -> None:
    """Sends cars to the gate for ever, so that the console has something to show."""
    rng = random.Random()
    async with _camera(demo) as send:
        for visit in cycle(VISITS):
            await asyncio.sleep(SECONDS_BETWEEN_CARS)
            with suppress(httpx.HTTPError):  # The user may have revoked the camera's key.
                await send(arrival(visit.car, rng).pixels)
