"""Keeps a restore from changing a site under a server."""

import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path

from gatepost.platform.errors import Conflict


@contextmanager
def site_in_use(data: Path, alone: bool = False) -> Iterator[None]:
    """Servers share the lock, and a restore takes it alone. SQLite's locks work everywhere and die with a process."""
    with closing(sqlite3.connect(data / "in-use.lock", timeout=0.5, isolation_level=None)) as lock:
        try:
            lock.execute("BEGIN EXCLUSIVE" if alone else "BEGIN")
            lock.execute("SELECT * FROM sqlite_master")
        except sqlite3.OperationalError:
            raise Conflict(
                f"Stop the server that uses {data} first." if alone else f"{data} is being restored."
            ) from None
        yield
