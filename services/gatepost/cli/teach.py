"""Runs one enrolment job for a command."""

import asyncio
from collections.abc import Awaitable, Callable
from pathlib import Path
from typing import TYPE_CHECKING, TypeVar

from gatepost.cli.options import site_settings

if TYPE_CHECKING:
    from gatepost.enrolment.head_trainer import HeadTrainer

T = TypeVar("T")


def teach(data: Path, job: Callable[["HeadTrainer"], Awaitable[T]]) -> T:
    """Opens a trainer on the site, runs a job with it, and returns the job's result."""
    from gatepost.bootstrap.wiring import open_head_trainer

    async def run() -> T:
        async with open_head_trainer(site_settings(data)) as trainer:
            return await job(trainer)

    return asyncio.run(run())
