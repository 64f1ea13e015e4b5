"""Runs the cascade with the site's current heads."""

import logging
from dataclasses import dataclass
from importlib.metadata import version

from gatepost.gateway.link import Decisions
from gatepost.inference.repository import Repository
from gatepost.inference.runtime import Floats, Model, Runtime
from gatepost.sighting import Lane, Sighting
from gatepost.vision.heads import Head, Heads
from gatepost.vision.picture import Pixels
from gatepost.vision.pipeline import sight

log = logging.getLogger(__name__)
VERSION = version("gatepost")


@dataclass
class _Noting:
    """A runtime that notes the version of each model that answers."""

    runtime: Runtime
    used: dict[str, str]

    async def run(self, model: Model, images: Pixels) -> Floats:
        output = await self.runtime.run(model, images)
        self.used[model.value] = self.runtime.versions[model]
        return output


class Observer:
    def __init__(self, runtime: Runtime, repository: Repository, decisions: Decisions) -> None:
        self._runtime, self._decisions = runtime, decisions
        self._fingerprints = {model: repository.fingerprint(model) for model in Model}
        self._revision = ""
        self._heads: Heads = {}
        self._misfits: list[str] = []

    async def _refresh(self, camera: str) -> Lane:
        known = self._revision
        brief = await self._decisions.brief(camera, known)
        if brief.revision != known:
            heads = {Model(network): Head.from_bytes(data) for network, data in brief.heads.items()}
            self._heads = {model: head for model, head in heads.items() if head.backbone == self._fingerprints[model]}
            self._revision, self._misfits = brief.revision, sorted(heads.keys() - self._heads.keys())
            for model in self._misfits:
                log.error("The site's head was fitted to another %s. Run one version of Gatepost throughout.", model)
        return brief.lane

    async def observe(self, pixels: Pixels, camera: str = "") -> Sighting:
        lane = await self._refresh(camera)
        misfits, versions = self._misfits, {"gatepost": VERSION, "site_heads": self._revision[:8]}
        sighting = await sight(_Noting(self._runtime, versions), self._heads, pixels, lane)
        # A head that cannot be used counts as a silent model, or its check would be skipped without a word.
        unanswered = [*sighting.unanswered, *(misfits if sighting.vehicle else ())]
        return sighting.model_copy(update={"unanswered": unanswered, "models": dict(sorted(versions.items()))})

    async def ready(self) -> bool:
        await self._refresh("")
        return not self._misfits and await self._runtime.ready()
