"""Learning that a running site does by itself."""

import asyncio
import logging
from collections.abc import Callable
from contextlib import AbstractAsyncContextManager
from datetime import timedelta
from typing import TYPE_CHECKING

from gatepost.decision.service import DecisionService
from gatepost.decision.store.samples import claim_study
from gatepost.inference.runtime import Model

if TYPE_CHECKING:
    from gatepost.training.teaching import Teacher

log = logging.getLogger(__name__)
BY = "schedule"
AFTER_GUARDS_ANSWERS = timedelta(minutes=5)


def study_if_due(service: DecisionService, opening: Callable[[Model], AbstractAsyncContextManager["Teacher"]]) -> None:
    async def study(network: Model) -> None:
        async with opening(network) as teacher:
            if network is Model.STICKER_VERIFIER:
                await teacher.refit(network)
            elif result := await teacher.learn_from_traffic():
                log.info("%s", result)

    schedule = {
        Model.STICKER_VERIFIER: AFTER_GUARDS_ANSWERS,
        Model.MMR_CLASSIFIER: timedelta(hours=service.settings.learn_every_hours),
    }
    for network, every in schedule.items():
        with service.database.transaction() as session:
            due = bool(every) and claim_study(session, network, every, service.clock())
        if due:
            asyncio.run(study(network))
