"""Fresh databases for tests. The migrations run once, and most tests start from a copy of the result."""

import tempfile
from functools import cache
from pathlib import Path
from uuid import uuid4

import psycopg

from gatepost.platform.settings import Settings
from gatepost.storage.database import DATABASE_FILE, Database


def new_database(postgres, migrated=False):
    name, template = f"site_{uuid4().hex}", _migrated_template(postgres) if migrated else "DEFAULT"
    with psycopg.connect(postgres.url, autocommit=True) as connection:
        connection.execute(f"CREATE DATABASE {name} TEMPLATE {template}")
    return postgres.url.removesuffix("postgres") + name


def start_migrated(settings):
    """Gives a site that has no SQLite database yet an empty one in today's format."""
    if not settings.database_url and not (path := settings.data / DATABASE_FILE).exists():
        path.touch(mode=0o600)
        path.write_bytes(_migrated_file())


@cache
def _migrated_template(postgres):
    url = new_database(postgres)
    Database(Settings(data=Path(), database_url=url)).close()
    return url.rpartition("/")[2]


@cache
def _migrated_file():
    with tempfile.TemporaryDirectory() as folder:
        Database(Settings(data=Path(folder), database_url=None)).close()
        return Path(folder, DATABASE_FILE).read_bytes()
