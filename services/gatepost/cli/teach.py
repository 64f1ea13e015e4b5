"""Runs one enrolment job for a command."""

import asyncio
from collections.abc import Awaitable, Callable
from pathlib import Path
from typing import TYPE_CHECKING, TypeVar

from gatepost.cli.options import site_settings

if TYPE_CHECKING:
    from gatepost.enrolment.head_trainer import HeadTrainer

T = TypeVar("T")


def teach(data: Path, example: Callable[["HeadTrainer"], Awaitable[T]]) -> T:
    from gatepost.bootstrap.wiring import open_head_trainer

    async def run() -> T:
        async with open_head_trainer(site_settings(data)) as trainer:
            return await example(trainer)

    return asyncio.run(run())
