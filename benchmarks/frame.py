"""Times a verdict through each interface, against decoding the same picture: python benchmarks/frame.py PICTURE..."""

import asyncio
import statistics
import tempfile
import time
from pathlib import Path

import httpx
import typer

from gatepost.access import Role
from gatepost.settings import load_settings
from gatepost.simulator.demo import CAMERA, running_demo, throw_away
from gatepost.vision.picture import decode
from gatepost.wiring import open_embedded

ROUNDS = 5


async def median_ms(call, pictures):
    times = []
    for picture in pictures * ROUNDS:
        started = time.perf_counter()
        await call(picture)
        times.append(time.perf_counter() - started)
    return 1000 * statistics.median(times)


async def measure(folder, pictures):
    settings = throw_away(load_settings(folder))
    async with (
        running_demo(settings, 0) as site,
        open_embedded(settings) as (observer, decisions),
        httpx.AsyncClient(
            base_url=site.address, headers={"Authorization": f"Bearer {site.keys[Role.CAMERA]}"}
        ) as client,
    ):

        async def decode_alone(picture):
            decode(picture)

        async def check(picture):
            decisions.service.check(await observer.observe(decode(picture)))

        async def http(picture):
            (await client.post(f"/v1/cameras/{CAMERA}/frames", content=picture)).raise_for_status()

        return {call.__name__: await median_ms(call, pictures) for call in (decode_alone, check, http)}


def main(pictures: list[Path]):
    with tempfile.TemporaryDirectory() as folder:
        times = asyncio.run(measure(Path(folder), [path.read_bytes() for path in pictures]))
    for name, milliseconds in times.items():
        print(f"{name:14}{milliseconds:7.1f} ms {milliseconds / times['check']:6.2f} of check")


typer.run(main)
