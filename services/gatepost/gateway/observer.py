"""Runs the cascade with the site's current heads."""

import logging

from gatepost.gateway.link import Decisions
from gatepost.inference.repository import Repository
from gatepost.inference.runtime import Model, Runtime
from gatepost.sighting import Sighting
from gatepost.vision.heads import Head, Heads
from gatepost.vision.picture import Pixels
from gatepost.vision.pipeline import sight

log = logging.getLogger(__name__)


class Observer:
    def __init__(self, runtime: Runtime, repository: Repository, decisions: Decisions) -> None:
        self._runtime, self._decisions = runtime, decisions
        self._fingerprints = {model: repository.fingerprint(model) for model in Model}
        self._revision = ""
        self._heads: Heads = {}
        self._misfits: list[str] = []

    async def _refresh(self) -> None:
        known = self._revision
        revision, stored = await self._decisions.heads(known)
        if revision != known:
            heads = {Model(network): Head.from_bytes(data) for network, data in stored.items()}
            self._heads = {model: head for model, head in heads.items() if head.backbone == self._fingerprints[model]}
            self._revision, self._misfits = revision, sorted(heads.keys() - self._heads.keys())
            for model in self._misfits:
                log.error("The site's head was fitted to another %s. Run one version of Gatepost throughout.", model)

    async def observe(self, pixels: Pixels) -> Sighting:
        await self._refresh()
        misfits = self._misfits
        sighting = await sight(self._runtime, self._heads, pixels)
        if misfits and sighting.vehicle:  # Or a check would be skipped without a word.
            return sighting.model_copy(update={"unanswered": [*sighting.unanswered, *misfits]})
        return sighting

    async def ready(self) -> bool:
        await self._refresh()
        return not self._misfits and await self._runtime.ready()
