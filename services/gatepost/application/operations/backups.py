"""Use cases for backing up and restoring an embedded site: its database and its own model versions, in one file.

They take the settings and not a `Site`, since opening a site would create or migrate its database.
"""

import os
import shutil
import tempfile
import zipfile
import zlib
from datetime import UTC, datetime
from pathlib import Path

from gatepost.application.operations.lock import site_in_use
from gatepost.platform.errors import UserError
from gatepost.platform.settings import Settings
from gatepost.storage.database import DATABASE_FILE, Database
from gatepost.storage.sqlite_files import DamagedDatabase, copy_database, prepare_for_restoring

MODELS = "models"


def _embedded_database(settings: Settings) -> Path:
    if settings.database_url:
        raise UserError(
            "This is for a site folder's own SQLite. With GATEPOST_DATABASE_URL, use pg_dump and pg_restore."
        )
    return settings.data / DATABASE_FILE


def back_up(settings: Settings, target: Path) -> None:
    """Writes the site as it is at one moment to a zip file, even while it runs."""
    if not (database := _embedded_database(settings)).exists():
        raise UserError(f"{settings.data} holds no site.")
    if target.exists():
        raise UserError(f"{target} exists. Choose another name.")
    target.parent.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(dir=target.parent) as scratch:
        copy, staged = Path(scratch) / DATABASE_FILE, Path(scratch) / "backup.zip"
        copy_database(database, copy)
        staged.touch(mode=0o600)
        with staged.open("wb") as file:
            with zipfile.ZipFile(file, "w", zipfile.ZIP_DEFLATED, compresslevel=1, strict_timestamps=False) as archive:
                archive.write(copy, DATABASE_FILE)
                for path in sorted((settings.data / MODELS).rglob("*")):
                    archive.write(path, path.relative_to(settings.data))
            os.fsync(file.fileno())
        staged.rename(target)


def _unpack(backup: Path, folder: Path) -> None:
    """Unpacks a backup into a folder and checks it."""
    try:
        with zipfile.ZipFile(backup) as archive:
            if sum(each.file_size for each in archive.infolist()) > shutil.disk_usage(folder).free:
                raise UserError(f"There is not enough room in {folder.parent} for this backup.")
            archive.extractall(
                folder, [DATABASE_FILE, *(name for name in archive.namelist() if name.startswith(f"{MODELS}/"))]
            )
        prepare_for_restoring(folder / DATABASE_FILE)
    except (zipfile.BadZipFile, zlib.error, EOFError, KeyError, DamagedDatabase) as error:
        raise UserError(f"{backup} is not a whole Gatepost backup ({error}). Nothing was changed.") from error


def restore(settings: Settings, backup: Path) -> Path | None:
    """Puts a backup in place of the site, and returns where the site that was there has been moved."""
    database = _embedded_database(settings)
    with site_in_use(settings.data, alone=True), tempfile.TemporaryDirectory(dir=settings.data) as scratch:
        _unpack(backup, staged := Path(scratch))
        (staged / DATABASE_FILE).chmod(0o600)
        # Migrates it, or finds that it is from a newer release.
        Database(settings.model_copy(update={"data": staged})).close()
        aside = settings.data / f"before-restore-{datetime.now(UTC):%Y%m%d-%H%M%S-%f}"
        for path in (*database.parent.glob(f"{DATABASE_FILE}*"), *settings.data.glob(MODELS)):
            aside.mkdir(mode=0o700, exist_ok=True)
            path.rename(aside / path.name)
        for path in list(staged.iterdir()):
            path.rename(settings.data / path.name)
    return aside if aside.exists() else None
