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

from gatepost.application.registry.importing import read_import
from gatepost.auth.keys import create_key
from gatepost.auth.users import set_user
from gatepost.bootstrap.wiring import embedded_app, open_head_trainer
from gatepost.demo.site import DESIGN, VISITS, write_site_files
from gatepost.domain.access import Role
from gatepost.domain.decision import Decision
from gatepost.platform.progress import console, track
from gatepost.platform.settings import Settings
from gatepost.storage.audit import COMMAND_LINE
from gatepost.storage.database import Database
from gatepost.storage.registrations import apply_import
from gatepost.synthesis.scene import arrival, empty_lane
from gatepost.vision.drawing import drawn
from gatepost.vision.picture import Pixels, encoded, read_picture
from gatepost.web.server import address_of, listen, serving

CAMERA, ADMIN = "main-gate", "admin"
SECONDS_BETWEEN_CARS = 20


@dataclass(frozen=True)
class Demo:
    address: str
    keys: dict[Role, str]
    password: str
    """That of the user ADMIN."""


def throw_away(settings: Settings) -> Settings:
    """Cut off from a real site's servers."""
    return settings.model_copy(update={"database_url": None, "redis_url": None})


async def set_up_site(settings: Settings) -> dict[Role, str]:
    console.print("Setting up a site: one permit design, four models of car and four registrations")
    art, photos, registry = write_site_files(settings.data)
    async with open_head_trainer(settings) as trainer:
        await trainer.add_permit(DESIGN, [read_picture(art, "RGBA")])
        await trainer.add_makes_and_models(photos)
        with trainer.database.transaction() as session:
            apply_import(session, read_import(registry.read_bytes(), settings.time_zone).entries, replace=False)
            return {role: create_key(session, CAMERA if role is Role.CAMERA else role, role) for role in Role}


@asynccontextmanager
async def running_demo(settings: Settings, port: int) -> AsyncIterator[Demo]:
    listener, keys = listen("127.0.0.1", port), await set_up_site(settings)
    with Database(settings).transaction() as session:
        set_user(session, ADMIN, Role.ADMIN, password := secrets.token_urlsafe(12), COMMAND_LINE)
    async with embedded_app(settings) as app, serving(app, listener):
        yield Demo(address_of(listener), keys, password)


@asynccontextmanager
async def _camera(demo: Demo) -> AsyncIterator[Callable[[Pixels], Awaitable[Decision]]]:
    headers = {"Authorization": f"Bearer {demo.keys[Role.CAMERA]}"}
    async with httpx.AsyncClient(base_url=demo.address, headers=headers, timeout=60, trust_env=False) as camera:

        async def send(pixels: Pixels) -> Decision:
            response = await camera.post(f"/v1/cameras/{CAMERA}/frames", content=encoded(pixels, "JPEG"))
            return Decision.model_validate_json(response.raise_for_status().content)

        yield send


async def drive_cars_up(demo: Demo, pictures: Path) -> list[tuple[str, Decision]]:
    """Leaves each car's frame in `pictures`, plain and with its verdict drawn."""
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
    """For ever, so that the console has something to show."""
    rng = random.Random()
    async with _camera(demo) as send:
        for visit in cycle(VISITS):
            await asyncio.sleep(SECONDS_BETWEEN_CARS)
            with suppress(httpx.HTTPError):  # The user may have revoked the camera's key.
                await send(arrival(visit.car, rng).pixels)
