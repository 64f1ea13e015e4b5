"""Keeps a restore from changing a site while a server uses it."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from gatepost.platform.errors import Conflict
from gatepost.storage.sqlite_files import file_lock


@contextmanager
def site_in_use(data: Path, alone: bool = False) -> Iterator[None]:
    """Holds the site folder's lock. Servers share it, and a restore takes it alone."""
    with file_lock(data / "in-use.lock", exclusive=alone) as locked:
        if not locked:
            raise Conflict(f"Stop the server that uses {data} first." if alone else f"{data} is being restored.")
        yield
