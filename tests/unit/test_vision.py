import io
import random

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from PIL import ExifTags, Image, ImageOps

from gatepost.domain.geometry import Box
from gatepost.vision.detections import nms
from gatepost.vision.make_model import masked_front
from gatepost.vision.parts import Parts, belongs
from gatepost.vision.picture import BadPicture, crop, decode
from gatepost.vision.plate_search import is_on

NOISE = np.random.default_rng(0).integers(0, 255, (40, 60, 3), np.uint8)


def test_overlapping_boxes_become_one_in_the_pictures_pixels():
    rows = np.array(
        [[0, 0, 0.4, 0.5, 0.8], [0, 0, 0.4, 0.5, 0.9], [0.5, 0.5, 1, 1, 0.7], [0.5, 0, 1, 0.4, 0.1]], np.float32
    )
    found = nms(rows, Box(100, 100, 300, 200), 0, 0.5)
    assert [each.box.rounded() for each in found] == [(100, 100, 180, 150), (200, 150, 300, 200)]


@pytest.mark.parametrize(
    ("neighbour", "is_ours"),
    [(Box(80, 0, 200, 120), False), (Box(80, 0, 200, 90), True), (Box(120, 0, 200, 120), True)],
    ids=["in front", "behind", "beside"],
)
def test_a_plate_belongs_to_the_vehicle_in_front(neighbour, is_ours):
    assert belongs(Box(85, 60, 95, 70), Box(0, 0, 100, 100), [neighbour]) is is_ours


@pytest.mark.parametrize(
    ("plate", "neighbour", "is_ours"),
    [
        (Box(85, 40, 95, 45), Box(70, 0, 140, 60), False),
        (Box(45, 10, 55, 15), Box(30, -40, 70, 20), False),
        (Box(40, 80, 60, 88), Box(30, 0, 140, 102), True),
        (Box(75, 80, 95, 88), Box(120, 0, 200, 120), True),
    ],
    ids=["behind, in a corner", "behind, over the roof", "detected twice", "beside"],
)
def test_a_search_never_takes_the_plate_of_the_vehicle_behind(plate, neighbour, is_ours):
    assert is_on(plate, Box(0, 0, 100, 100), [neighbour]) is is_ours


def test_the_crop_kept_for_a_make_shows_neither_plate_nor_windshield():
    pixels, parts = np.zeros((400, 400, 3), np.uint8), Parts(Box(80, 20, 320, 130), Box(140, 280, 260, 310))
    for x0, y0, x1, y1 in (parts.windshield, parts.plate):
        pixels[y0:y1, x0:x1] = 255
    assert masked_front(pixels, Box(0, 0, 400, 400), parts).max() == 128


@given(*[st.floats(-100, 160)] * 2, *[st.floats(0, 200)] * 2)
def test_any_box_can_be_cropped(x, y, width, height):
    assert crop(NOISE, Box(x, y, x + width, y + height), (16, 8)).shape == (8, 16, 3)


@given(st.sampled_from(["JPEG", "PNG", "WEBP"]), st.integers(0, 10**6))
def test_a_damaged_picture_decodes_or_is_refused(kind, seed):
    buffer, rng = io.BytesIO(), random.Random(seed)
    Image.fromarray(NOISE).save(buffer, kind)
    data = bytearray(buffer.getvalue())
    for _ in range(rng.randint(1, 4)):
        data[rng.randrange(rng.choice([200, len(data)]))] = rng.randrange(256)
    try:
        assert decode(bytes(data)).shape[2] == 3
    except BadPicture as error:
        assert str(error)


@pytest.mark.parametrize("kind", ["JPEG", "PNG"])
@pytest.mark.parametrize("orientation", range(10))
def test_a_picture_is_turned_upright_as_pillow_would(kind, orientation):
    buffer, exif = io.BytesIO(), Image.Exif()
    exif[ExifTags.Base.Orientation] = orientation
    Image.fromarray(NOISE).save(buffer, kind, exif=exif)
    assert np.array_equal(decode(buffer.getvalue()), ImageOps.exif_transpose(Image.open(buffer)))
