"""Runs the cascade with the site's current heads, and no more of it than a frame needs."""

import asyncio
import logging
import time
from contextlib import suppress
from dataclasses import dataclass, field
from importlib.metadata import version

from gatepost import metrics
from gatepost.brief import Brief
from gatepost.gateway.link import Decisions
from gatepost.inference.repository import Repository
from gatepost.inference.runtime import WITH_HEADS, Floats, Model, ModelUnavailable, Runtime
from gatepost.sighting import Lane, Sighting
from gatepost.vision.glance import FullLook, glance
from gatepost.vision.heads import Head, Heads
from gatepost.vision.picture import Pixels
from gatepost.vision.pipeline import sight
from gatepost.vision.shot import Shot, unchanged

log = logging.getLogger(__name__)
VERSION = version("gatepost")
TRUSTED_SECONDS = 2
"""After this, a frame gets a full look whatever it shows."""


@dataclass
class _Noting:
    """A runtime that times each model, and notes the version of each that answers."""

    runtime: Runtime
    used: dict[str, str]

    async def run(self, model: Model, images: Pixels) -> Floats:
        with metrics.STAGE.labels(model).time(), metrics.MODEL_FAILURES.labels(model).count_exceptions():
            output = await self.runtime.run(model, images)
        self.used[model.value] = self.runtime.versions[model]
        return output


@dataclass
class _Memory:
    """A camera's last full look. Only a cache: a replica without it does all of the work."""

    sighting: Sighting
    revision: str
    lane: Lane
    empty_lane: Pixels | None
    vehicle: FullLook | None
    decision: str | None = None
    time: float = field(default_factory=time.monotonic)


class Observer:
    def __init__(self, runtime: Runtime, repository: Repository, decisions: Decisions) -> None:
        self._runtime, self._decisions = runtime, decisions
        self._fingerprints = {model: repository.fingerprint(model) for model in WITH_HEADS}
        self._revision = ""
        self._heads: Heads = {}
        self._misfits: list[str] = []
        self._memories: dict[str, _Memory] = {}

    async def _refresh(self, camera: str) -> Brief:
        known = self._revision
        with metrics.STAGE.labels("brief").time():
            brief = await self._decisions.brief(camera, known)
        if brief.revision != known:
            heads = {Model(network): Head.from_bytes(data) for network, data in brief.heads.items()}
            self._heads = {model: head for model, head in heads.items() if head.backbone == self._fingerprints[model]}
            self._revision, self._misfits = brief.revision, sorted(heads.keys() - self._heads.keys())
            for model in self._misfits:
                log.error("The site's head was fitted to another %s. Run one version of Gatepost throughout.", model)
        return brief

    async def observe(self, pixels: Pixels, camera: str = "") -> Sighting:
        """A full look."""
        return await self._sight(pixels, (await self._refresh(camera)).lane)

    async def _sight(self, pixels: Pixels, lane: Lane) -> Sighting:
        misfits, versions = self._misfits, {"gatepost": VERSION, "site_heads": self._revision[:8]}
        sighting = await sight(_Noting(self._runtime, versions), self._heads, pixels, lane)
        looks = sighting.looks and sighting.looks.model_copy(
            update={"network": self._fingerprints[Model.MMR_CLASSIFIER]}
        )
        # A head that cannot be used counts as a silent model, or its check would be skipped without a word.
        unanswered = [*sighting.unanswered, *(misfits if sighting.vehicle else ())]
        return sighting.model_copy(
            update={"looks": looks, "unanswered": unanswered, "models": dict(sorted(versions.items()))}
        )

    async def watch(self, shot: Shot, camera: str) -> Sighting:
        """One of a camera's frames, which must come one at a time."""
        brief, memory = await self._refresh(camera), self._memories.get(camera)
        fresh = memory and time.monotonic() - memory.time < TRUSTED_SECONDS
        if not (memory and fresh and (memory.revision, memory.lane) == (brief.revision, brief.lane)):
            memory = None
        if memory and memory.empty_lane is not None:
            with metrics.STAGE.labels("sketch").time():
                if unchanged(await asyncio.to_thread(lambda: shot.sketch), memory.empty_lane):
                    metrics.LOOKS.labels(camera, "unchanged").inc()
                    return memory.sighting
        with metrics.STAGE.labels("decode").time():
            pixels = await asyncio.to_thread(shot.pixels)
        if memory and memory.vehicle and memory.decision in brief.decided:
            with suppress(ModelUnavailable):
                if sighting := await glance(_Noting(self._runtime, {}), pixels, brief.lane, memory.vehicle):
                    metrics.LOOKS.labels(camera, "glance").inc()
                    return sighting
        sighting = await self._sight(pixels, brief.lane)
        empty = sighting.vehicle is None and not sighting.unanswered
        sketch = await asyncio.to_thread(lambda: shot.sketch) if empty else None
        self._memories[camera] = _Memory(sighting, brief.revision, brief.lane, sketch, FullLook.of(pixels, sighting))
        metrics.LOOKS.labels(camera, "full").inc()
        return sighting

    def note_passage(self, camera: str, decision: str | None) -> None:
        """Which passage the last frame was found to belong to."""
        self._memories[camera].decision = decision

    async def ready(self) -> bool:
        await self._refresh("")
        return not self._misfits and await self._runtime.ready()
