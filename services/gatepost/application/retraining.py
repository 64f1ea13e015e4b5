"""Learning that a running site does by itself."""

import asyncio
import logging
from collections.abc import Callable
from contextlib import AbstractAsyncContextManager, suppress
from datetime import timedelta
from typing import TYPE_CHECKING

from gatepost.application.service import DecisionService
from gatepost.inference.repository import Repository
from gatepost.inference.runtime import WITH_HEADS, Model, ModelUnavailable
from gatepost.platform.errors import Conflict
from gatepost.storage.examples import backbones
from gatepost.storage.samples import claim_retraining, release_retraining

if TYPE_CHECKING:
    from gatepost.enrolment.head_trainer import HeadTrainer

log = logging.getLogger(__name__)
BY = "schedule"
AFTER_GUARDS_ANSWERS = timedelta(minutes=5)


class RetrainSchedule:
    def __init__(
        self, service: DecisionService, opening: Callable[[Model], AbstractAsyncContextManager["HeadTrainer"]]
    ):
        self._service, self._opening = service, opening
        self._fingerprints = {
            network: Repository.from_settings(service.settings).fingerprint(network) for network in WITH_HEADS
        }

    async def refit_outdated(self) -> None:
        """After an upgrade or its rollback. Triton may be yet to follow, so this is tried until it has."""
        with self._service.database.transaction() as session:
            outdated = [name for name, backbone in backbones(session).items() if backbone != self._fingerprints[name]]
        for network in outdated:
            log.warning("%s has changed: learning again from the site's pictures", network)
            try:
                with suppress(Conflict):  # Another replica has just done the same.
                    async with self._opening(network) as trainer:
                        await trainer.refit(network)
            except ModelUnavailable as error:
                log.error("%s Vehicles go to review until it does.", error)

    async def _retrain(self, network: Model, every: timedelta) -> None:
        with self._service.database.transaction() as session:
            if not every or not claim_retraining(session, network, every, self._service.clock()):
                return
        try:
            async with self._opening(network) as trainer:
                if network is Model.STICKER_VERIFIER:
                    await trainer.refit(network)
                elif result := await trainer.learn_from_traffic():
                    log.info("%s", result)
        except (Conflict, ModelUnavailable):
            with self._service.database.transaction() as session:
                release_retraining(session, network)

    def do_what_is_due(self) -> None:
        asyncio.run(self.refit_outdated())
        asyncio.run(self._retrain(Model.STICKER_VERIFIER, AFTER_GUARDS_ANSWERS))
        asyncio.run(self._retrain(Model.MMR_CLASSIFIER, timedelta(hours=self._service.settings.learn_every_hours)))
