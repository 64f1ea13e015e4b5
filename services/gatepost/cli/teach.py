"""Runs one lesson for a command."""

import asyncio
from collections.abc import Awaitable, Callable
from pathlib import Path
from typing import TYPE_CHECKING, TypeVar

from gatepost.cli.options import site_settings

if TYPE_CHECKING:
    from gatepost.training.teaching import Teacher

T = TypeVar("T")


def teach(data: Path, lesson: Callable[["Teacher"], Awaitable[T]]) -> T:
    from gatepost.wiring import open_teacher

    async def run() -> T:
        async with open_teacher(site_settings(data)) as teacher:
            return await lesson(teacher)

    return asyncio.run(run())
