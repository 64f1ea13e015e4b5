"""Permit designs, and trying a photo."""

import base64
import random
from dataclasses import replace
from typing import Annotated

import numpy as np
from fastapi import Query, Response
from pydantic import BaseModel, Field

from gatepost.decision.context import Jobs, Service, Store, api_router, file_body, returns
from gatepost.decision.downloads import jpeg
from gatepost.domain.analysis import FrameAnalysis
from gatepost.domain.names import name_key
from gatepost.domain.verdict import Verdict
from gatepost.inference.runtime import Model
from gatepost.platform.errors import NotFound
from gatepost.storage import examples
from gatepost.storage.audit import audit
from gatepost.vision.drawing import drawn
from gatepost.vision.picture import MAX_BYTES, decode, encoded, no_larger_than
from gatepost.web.auth import CurrentCaller
from gatepost.web.bodies import body_within

router = api_router("models", for_admins=True)
PICTURE = file_body("image/jpeg", "image/png", "image/webp")
VIEWS_SHOWN = 8


class Design(BaseModel):
    key: str
    """Its name in URLs."""
    name: str
    pictures: int
    retired: bool


class Taught(BaseModel):
    warnings: list[str]
    """Of designs that it looks like."""


class Retirement(BaseModel, extra="forbid"):
    retired: bool = Field(strict=True)


class Tried(BaseModel):
    verdict: Verdict
    explanation: str
    drawn_jpeg: str
    """In base64."""


Picture = Annotated[bytes, body_within(MAX_BYTES)]


@router.get("/permits")
def list_designs(session: Store) -> list[Design]:
    counts, retired = (
        examples.example_counts(session, Model.STICKER_VERIFIER),
        examples.enrolled_classes(session).retired,
    )
    return [
        Design(key=name_key(name), name=name, pictures=count, retired=name_key(name) in retired)
        for (name,), count in sorted(counts.items())
    ]


@router.post("/permits", openapi_extra=PICTURE)
def teach_design(
    name: Annotated[str, Query(max_length=64)], picture: Picture, caller: CurrentCaller, jobs: Jobs
) -> Taught:
    """Teaches a design from its artwork or a photo, or adds a picture to one. It takes some seconds."""

    async def teach() -> list[str]:
        async with jobs.trainer() as trainer:
            return await replace(trainer, by=caller.name).add_permit(name, [rgba])

    rgba = decode(picture, "RGBA")
    return Taught(warnings=jobs.run(teach))


@router.patch("/permits/{key}", status_code=204)
def retire_design(key: str, change: Retirement, caller: CurrentCaller, session: Store) -> None:
    """A retired design admits nobody, and registrations that name it go to review."""
    examples.set_retired(session, key, change.retired)
    audit(session, caller.name, "permit.retired" if change.retired else "permit.reinstated", name_key(key))


@router.delete("/permits/{key}", status_code=204)
def forget_design(key: str, caller: CurrentCaller, jobs: Jobs) -> None:
    async def forget() -> None:
        async with jobs.trainer() as trainer:
            await replace(trainer, by=caller.name).remove_permit(key)

    jobs.run(forget)


@router.get("/permits/{key}/taught", **returns("image/jpeg"))
def what_was_taught(key: str, session: Store, refused: bool = False) -> Response:
    """A strip of examples made as the head's were: the design behind glass, or with `refused` in the wrong colours."""
    from gatepost.enrolment.permit.head import pictures_of, synthetic_views

    own = [
        each
        for each in examples.stored_examples(session, Model.STICKER_VERIFIER)
        if name_key(*each.name) == name_key(key)
    ]
    if not own:
        raise NotFound("There is no such design.")
    right, wrong, _ = synthetic_views(pictures_of(own), random.Random(0), VIEWS_SHOWN, VIEWS_SHOWN, 0)
    return jpeg(encoded(np.hstack(wrong if refused else right), "JPEG"))


@router.post("/check", openapi_extra=PICTURE)
def try_a_photo(picture: Picture, service: Service, jobs: Jobs) -> Tried:
    """As `gatepost check`: records nothing and opens nothing."""

    async def analyse() -> FrameAnalysis:
        async with jobs.analyser() as analyser:
            return await analyser.analyse(pixels)

    pixels = decode(picture)
    verdict = service.check(jobs.run(analyse))
    image = encoded(no_larger_than(np.asarray(drawn(pixels, verdict)), 1600), "JPEG")
    return Tried(verdict=verdict, explanation=verdict.in_words, drawn_jpeg=base64.b64encode(image).decode())
