"""The same vehicle on another day, made from one photo of it."""

import random

import cv2
import numpy as np

from gatepost.synthesis.camera import as_pixels, clouds, degraded, relit
from gatepost.vision.picture import Pixels


def another_visit(pixels: Pixels, rng: random.Random) -> tuple[Pixels, np.ndarray]:
    """The photo as if from another angle and under other light, with the 3 by 3 matrix that moved it."""
    height, width = pixels.shape[:2]
    corners = np.array([[0, 0], [width, 0], [width, height], [0, height]], np.float32)
    centre, shift = corners.mean(0), np.array([rng.uniform(-0.04, 0.04), rng.uniform(-0.04, 0.04)])
    askew = np.array([[rng.uniform(-0.04, 0.04), rng.uniform(-0.04, 0.04)] for _ in corners])
    moved = (corners - centre) * rng.uniform(0.75, 1) + centre + (shift + askew) * (width, height)
    pose = cv2.getPerspectiveTransform(corners, moved.astype(np.float32))
    image = cv2.warpPerspective(pixels, pose, (width, height), borderMode=cv2.BORDER_REPLICATE)
    shade = 1 - clouds(rng, height, width, rng.randint(2, 9))[..., None] * np.float32(rng.uniform(0, 0.35))
    sky = clouds(rng, height, width, rng.randint(3, 14))[..., None] * np.float32(rng.uniform(0, 25))
    return degraded(relit(as_pixels(image * shade + sky), rng, cast=0.06), rng, blur=1), pose
