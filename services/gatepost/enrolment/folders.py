"""Finds the pictures in a folder."""

from pathlib import Path

from gatepost.platform.errors import UserError

PICTURE_SUFFIXES = {".jpg", ".jpeg", ".png", ".webp"}


def pictures_in(folder: Path) -> list[Path]:
    found = (path for path in folder.rglob("*") if path.suffix.lower() in PICTURE_SUFFIXES)
    return sorted(path for path in found if not path.name.startswith("."))


def pictures_by_model(folder: Path) -> dict[Path, tuple[str, ...]]:
    """The make and model of each picture in a folder that is laid out as MAKE/MODEL/*.jpg."""
    pictures = pictures_in(folder)
    if stray := next((path for path in pictures if len(path.relative_to(folder).parts) != 3), None):
        raise UserError(f"{stray} is not in a folder {folder}/<make>/<model>.")
    if not pictures:
        raise UserError(f"{folder} holds no pictures as <make>/<model>/*.jpg.")
    return {path: path.parts[-3:-1] for path in pictures}
