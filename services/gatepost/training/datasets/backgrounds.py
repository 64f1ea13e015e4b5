"""Frames without vehicles, made as the median of a fixed camera's frames."""

from pathlib import Path

import numpy as np
from PIL import Image

from gatepost.enrolment.folders import pictures_in
from gatepost.platform.errors import UserError
from gatepost.training.datasets.labelled import Photo
from gatepost.vision.picture import no_larger_than, read_picture

MIN_FRAMES = 9
"""The fewest frames whose median loses the vehicles. Chosen by judgement."""
FRAMES_EACH = 100
"""The number of frames in each median. Chosen by judgement."""
SIDE = 640
"""A background's longest side, in pixels. Chosen by judgement."""


def median_backgrounds(camera: Path, work: Path) -> list[Photo]:
    """Writes one background for about every hundred frames, in the order of their names, so that changing light is
    kept.
    """
    frames, photos = pictures_in(camera), []
    if len(frames) < MIN_FRAMES:
        raise UserError(f"{camera} holds {len(frames)} frames. A median needs {MIN_FRAMES} to lose the vehicles.")
    work.mkdir(parents=True, exist_ok=True)
    for number, group in enumerate(np.array_split(np.arange(len(frames)), max(1, len(frames) // FRAMES_EACH))):
        pictures = [no_larger_than(read_picture(frames[at]), SIDE) for at in group]
        if len({picture.shape for picture in pictures}) > 1:
            raise UserError(f"The frames in {camera} differ in size, so they are not from one fixed camera.")
        photos.append(Photo(work / f"{camera.name}-median-{number}.png"))
        Image.fromarray(np.median(pictures, 0).astype(np.uint8)).save(photos[-1].path)
    return photos
