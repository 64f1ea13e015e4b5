"""SQLite files that are handled whole: copies for backups, and the lock on a site folder."""

import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path

from gatepost.platform.errors import UserError
from gatepost.storage.database import SQLITE_BUSY_SECONDS

NOT_RESTORED = ("pulse", "hold", "passage", "staff_session")
"""The tables that a restore empties. Their rows would open a barrier now, or sign someone in again."""
LOCK_WAIT_SECONDS = 0.5
"""How long to wait for a lock file. Chosen by judgement."""


class DamagedDatabase(Exception):
    """A file is not a whole Gatepost database."""


def copy_database(source: Path, target: Path) -> None:
    """Copies a database as it is at one moment, even while a server writes to it."""
    try:
        with closing(sqlite3.connect(source, timeout=SQLITE_BUSY_SECONDS)) as connection:
            connection.execute("VACUUM INTO ?", [str(target)])
    except sqlite3.Error as error:
        raise UserError(f"The database could not be copied: {error}") from error


def prepare_for_restoring(path: Path) -> None:
    """Checks a backup's database and empties the tables that must not come back."""
    try:
        with closing(sqlite3.connect(path)) as connection, connection:
            if connection.execute("PRAGMA integrity_check").fetchone() != ("ok",):
                raise DamagedDatabase("the database is damaged")
            for table in NOT_RESTORED:
                connection.execute(f"DELETE FROM {table}")
    except sqlite3.Error as error:
        raise DamagedDatabase(str(error)) from error


@contextmanager
def file_lock(path: Path, exclusive: bool) -> Iterator[bool]:
    """Holds a lock on a file, and yields whether it got it. SQLite's locks work everywhere and die with a process."""
    with closing(sqlite3.connect(path, timeout=LOCK_WAIT_SECONDS, isolation_level=None)) as lock:
        locked = True
        try:
            lock.execute("BEGIN EXCLUSIVE" if exclusive else "BEGIN")
            lock.execute("SELECT * FROM sqlite_master")
        except sqlite3.OperationalError:
            locked = False
        yield locked
