"""The route for trying a photo."""

import base64
from typing import Annotated

import numpy as np
from pydantic import BaseModel

from gatepost.application import checks
from gatepost.decision.context import CurrentSite, Jobs, api_router, file_body
from gatepost.domain.verdict import Verdict
from gatepost.vision.drawing import drawn
from gatepost.vision.picture import MAX_BYTES, decode, encoded, no_larger_than
from gatepost.web.bodies import body_within

router = api_router("models")
PICTURE = file_body("image/jpeg", "image/png", "image/webp")
Picture = Annotated[bytes, body_within(MAX_BYTES)]
MAX_DRAWN_SIDE = 1600
"""The longest side of a photo that is sent back with its verdict drawn, in pixels. Chosen by judgement."""


class Tried(BaseModel):
    """The verdict on a photo."""

    verdict: Verdict
    explanation: str
    drawn_jpeg: str
    """The photo with the verdict drawn on it, in base64."""


@router.post("/check", openapi_extra=PICTURE)
def try_a_photo(picture: Picture, site: CurrentSite, jobs: Jobs) -> Tried:
    """Judges a photo as `gatepost check` does. It records nothing and opens nothing."""
    pixels = decode(picture)
    verdict = checks.check_photo(site, jobs, pixels)
    image = encoded(no_larger_than(np.asarray(drawn(pixels, verdict)), MAX_DRAWN_SIDE), "JPEG")
    return Tried(verdict=verdict, explanation=verdict.in_words, drawn_jpeg=base64.b64encode(image).decode())
