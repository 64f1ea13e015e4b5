"""A picture's bytes, decoded no further than the work needs."""

from contextlib import suppress
from functools import cached_property

import cv2
import numpy as np
import simplejpeg

from gatepost.vision.picture import JPEG_END, Pixels, decode, encoded, is_plain_jpeg, no_larger_than, open_picture

THUMBNAIL = (64, 36)
CHANGED_LEVELS, CHANGED_CELLS = 6, 6
"""More cells than a clock in the corner takes, and fewer than the smallest vehicle that is detected."""
EVIDENCE_SIDE, EVIDENCE_BYTES = 1920, 800_000


class EncodedFrame:
    def __init__(self, data: bytes) -> None:
        header = open_picture(data)
        self.data, self.size, self._plain = data, header.size, is_plain_jpeg(header)
        self._pixels: Pixels | None = None

    def pixels(self) -> Pixels:
        if self._pixels is None:
            self._pixels = decode(self.data)
        return self._pixels

    @cached_property
    def thumbnail(self) -> Pixels | None:
        """From a JPEG at an eighth of its size, which takes about half of the time."""
        if self._plain:
            with suppress(ValueError):
                grey = simplejpeg.decode_jpeg(self.data, "GRAY", min_height=1, min_width=1)
                return np.asarray(cv2.resize(grey, THUMBNAIL, interpolation=cv2.INTER_AREA), np.uint8)
        return None

    def evidence(self) -> bytes:
        small = max(self.size) <= EVIDENCE_SIDE and len(self.data) <= EVIDENCE_BYTES
        if self._plain and small and self.data.endswith(JPEG_END):
            return self.data
        return encoded(no_larger_than(self.pixels(), EVIDENCE_SIDE), "JPEG")


def unchanged(one: Pixels | None, other: Pixels | None) -> bool:
    if one is None or other is None:
        return False
    return int(np.count_nonzero(cv2.absdiff(one, other) > CHANGED_LEVELS)) <= CHANGED_CELLS
