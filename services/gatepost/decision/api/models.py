"""Routes for permit designs, and for trying a photo."""

import base64
from typing import Annotated

import numpy as np
from fastapi import Query, Response
from pydantic import BaseModel, Field

from gatepost.application import checks, permits
from gatepost.application.permits import Design
from gatepost.decision.context import CurrentSite, Jobs, api_router, file_body, returns
from gatepost.decision.downloads import jpeg
from gatepost.domain.verdict import Verdict
from gatepost.vision.drawing import drawn
from gatepost.vision.picture import MAX_BYTES, decode, encoded, no_larger_than
from gatepost.web.auth import CurrentCaller
from gatepost.web.bodies import body_within

router = api_router("models", for_admins=True)
PICTURE = file_body("image/jpeg", "image/png", "image/webp")
Picture = Annotated[bytes, body_within(MAX_BYTES)]
MAX_NAME_LENGTH = 64
"""The most characters in a design's name. Chosen by judgement."""
MAX_DRAWN_SIDE = 1600
"""The longest side of a photo that is sent back with its verdict drawn, in pixels. Chosen by judgement."""


class Taught(BaseModel):
    """The result of teaching a design."""

    warnings: list[str]
    """One for each design that it looks like."""


class Retirement(BaseModel, extra="forbid"):
    """Whether a design is to be retired."""

    retired: bool = Field(strict=True)


class Tried(BaseModel):
    """The verdict on a photo."""

    verdict: Verdict
    explanation: str
    drawn_jpeg: str
    """The photo with the verdict drawn on it, in base64."""


@router.get("/permits")
def list_designs(site: CurrentSite) -> list[Design]:
    return permits.list_designs(site)


@router.post("/permits", openapi_extra=PICTURE)
def teach_design(
    name: Annotated[str, Query(max_length=MAX_NAME_LENGTH)],
    picture: Picture,
    caller: CurrentCaller,
    site: CurrentSite,
    jobs: Jobs,
) -> Taught:
    """Teaches a design from its artwork or a photo, or adds a picture to one. It takes some seconds."""
    return Taught(warnings=permits.teach_design(site, jobs, name, [decode(picture, "RGBA")], None, caller.name))


@router.patch("/permits/{key}", status_code=204)
def retire_design(key: str, change: Retirement, caller: CurrentCaller, site: CurrentSite) -> None:
    """Retires or reinstates a design. A retired one admits nobody, and registrations that name it go to review."""
    permits.set_retired(site, key, change.retired, caller.name)


@router.delete("/permits/{key}", status_code=204)
def forget_design(key: str, caller: CurrentCaller, site: CurrentSite, jobs: Jobs) -> None:
    permits.forget_design(site, jobs, key, caller.name)


@router.get("/permits/{key}/taught", **returns("image/jpeg"))
def what_was_taught(key: str, site: CurrentSite, refused: bool = False) -> Response:
    """Returns views like those that the head learned from: the design behind glass or, if `refused`, miscoloured."""
    return jpeg(permits.preview_design(site, key, refused))


@router.post("/check", openapi_extra=PICTURE)
def try_a_photo(picture: Picture, site: CurrentSite, jobs: Jobs) -> Tried:
    """Judges a photo as `gatepost check` does. It records nothing and opens nothing."""
    pixels = decode(picture)
    verdict = checks.check_photo(site, jobs, pixels)
    image = encoded(no_larger_than(np.asarray(drawn(pixels, verdict)), MAX_DRAWN_SIDE), "JPEG")
    return Tried(verdict=verdict, explanation=verdict.in_words, drawn_jpeg=base64.b64encode(image).decode())
