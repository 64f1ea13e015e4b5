"""Which frames count as colourless."""

import av
import cv2
import numpy as np
import pytest

from gatepost.domain.analysis import Permit
from gatepost.synthesis.camera import as_pixels, compressed
from gatepost.vision.colour import as_lit, is_colourless

PERMIT = Permit(design="staff", score=0.9, box=(300, 200, 324, 224))


def infrared(tint=(1, 1, 1), noise=0):
    """A frame with a colour cast, colour noise, a caption and a burnt-in box."""
    rng = np.random.default_rng(0)
    levels = cv2.resize(rng.uniform(10, 220, (6, 8)), (640, 480))
    levels[200:224, 300:324] = 230
    pixels = as_pixels(levels[..., None] * tint + cv2.resize(rng.normal(0, noise, (240, 320, 3)), (640, 480)))
    cv2.putText(pixels, "North 2027-03-01 22:00:00", (10, 30), 0, 0.8, (255, 255, 0), 2)
    cv2.rectangle(pixels, (240, 340), (400, 390), (255, 0, 0), 2)
    return compressed(pixels, 80)


@pytest.mark.parametrize("tint", [(1, 1, 1), (1.05, 0.9, 1.1), (0.95, 1.05, 0.95)], ids=["grey", "purple", "green"])
@pytest.mark.parametrize("noise", [0, 4])
def test_a_tint_noise_and_overlays_are_not_colour(tint, noise):
    pixels = infrared(tint, noise)
    assert is_colourless(pixels)
    assert as_lit(pixels, True, [], [PERMIT]) == ([], [])


def test_a_coloured_permit_counts_in_a_scene_that_is_otherwise_grey():
    pixels = infrared()
    pixels[200:224, 300:324] = 230, 190, 40
    assert is_colourless(pixels)
    assert as_lit(pixels, True, [], [PERMIT]) == ([], [PERMIT])


@pytest.mark.parametrize("clip", ["infrared", "toll", "barrier", "approach"])
def test_real_clips_are_told_apart(clip, shared):
    with av.open(str(shared / f"data/acceptance/video/{clip}.mp4")) as video:
        frames = (each.to_ndarray(format="rgb24") for at, each in enumerate(video.decode(video=0)) if at % 10 == 0)
        assert set(map(is_colourless, frames)) == {clip == "infrared"}
