"""Routes for permit designs, their editions and their pictures."""

import base64
from datetime import date
from typing import Annotated

from fastapi import Depends, Query, Response
from pydantic import AfterValidator, BaseModel, Field

from gatepost.application import editions, permits
from gatepost.application.editions import Holder
from gatepost.application.permits import Design
from gatepost.decision.api.models import PICTURE, Picture
from gatepost.decision.context import CurrentSite, Jobs, api_router, returns
from gatepost.decision.downloads import csv_download, jpeg
from gatepost.decision.fields import Text
from gatepost.domain.cut_outs import Correction, Point, points_in
from gatepost.domain.editions import MAX_NAME_LENGTH, Term
from gatepost.vision.picture import decode, encoded
from gatepost.web.auth import CurrentCaller

router = api_router("models")
MAX_POINTS_LENGTH = 1500
"""The most characters in a list of points. It fits the longest outline."""


def _correction(
    box: Annotated[Text, Query(description="A rough box around the permit, as x0,y0,x1,y1 in pixels.")] = "",
    outline: Annotated[str, Query(max_length=MAX_POINTS_LENGTH, description="Its own corners, as x,y x,y x,y.")] = "",
    white: Annotated[Text, Query(description="A point that is white on the real permit, as x,y.")] = "",
    keep_colours: Annotated[bool, Query(description="Leaves the photo's hues as they are.")] = False,
) -> Correction:
    corners, point = points_in(box, 2), points_in(white, 1)
    around = (*corners[0], *corners[1]) if corners else None
    return Correction(around, points_in(outline), point[0] if point else None, keep_colours)


Corrected = Annotated[Correction, Depends(_correction)]


class Warned(BaseModel):
    """What a manager should know about a change that was made."""

    warnings: list[str]


class Taught(Warned):
    """The result of teaching a design."""

    edition: str
    verified: float
    """The share of simulated windshields on which it was recognised."""
    wrong_colour: float
    """The share of its simulated copies in other colours that passed as it."""


class ShownCutOut(Warned):
    """A permit as it would be learned from a picture."""

    png: str
    """The cut-out, in base64."""
    outline: list[Point]
    """The points around it, in the pixels of the upright picture."""


class Retirement(BaseModel, extra="forbid"):
    """Whether a design is to be retired."""

    retired: bool = Field(strict=True)


Day = Annotated[str, Field(pattern=r"^\d{4}-\d\d-\d\d$"), AfterValidator(lambda text: str(date.fromisoformat(text)))]


class EditionDays(BaseModel, extra="forbid"):
    """The first and last day on which an edition admits, on the site's clock. Null leaves that end open."""

    first_day: Day | None
    last_day: Day | None


def _term(first_day: str | None, last_day: str | None) -> Term:
    return Term(*(date.fromisoformat(day) if day else None for day in (first_day, last_day)))


@router.get("/permits")
def list_designs(site: CurrentSite) -> list[Design]:
    return permits.list_designs(site)


@router.post("/permit-cut-outs", openapi_extra=PICTURE)
def cut_out_permit(picture: Picture, correction: Corrected, site: CurrentSite, jobs: Jobs) -> ShownCutOut:
    """Shows what would be learned from a picture, or says why nothing can be. It stores nothing."""
    cut = permits.cut_out_permit(site, jobs, decode(picture, "RGBA"), correction)
    png = base64.b64encode(encoded(cut.rgba, "PNG")).decode()
    return ShownCutOut(png=png, outline=cut.outline.round().astype(int).tolist(), warnings=list(cut.warnings))


@router.post("/permits", openapi_extra=PICTURE)
def teach_design(
    name: Annotated[str, Query(max_length=MAX_NAME_LENGTH)],
    picture: Picture,
    correction: Corrected,
    caller: CurrentCaller,
    site: CurrentSite,
    jobs: Jobs,
    edition: Annotated[str | None, Query(max_length=MAX_NAME_LENGTH)] = None,
    first_day: Day | None = None,
    last_day: Day | None = None,
    dry_run: bool = False,
) -> Taught:
    """Teaches a design or an edition from its artwork or a photo, or adds a picture to one. It takes some seconds.

    The result is tried in simulation, and refused with the reason if it is poor. With `dry_run` nothing is stored.
    """
    days = _term(first_day, last_day)
    cut = permits.cut_out_permit(site, jobs, decode(picture, "RGBA"), correction)
    lesson = permits.teach_design(site, jobs, name, [cut], caller.by, edition=edition, days=days, dry_run=dry_run)
    return Taught(
        warnings=lesson.warnings + ([] if dry_run else editions.term_warnings(permits.get_design(site, name))),
        edition=lesson.edition.name,
        verified=lesson.trial.verified,
        wrong_colour=lesson.trial.wrong_colour,
    )


@router.patch("/permits/{key}", status_code=204)
def retire_design(key: str, change: Retirement, caller: CurrentCaller, site: CurrentSite) -> None:
    """Retires or reinstates a design. A retired one admits nobody, and registrations that name it go to review."""
    permits.set_retired(site, key, change.retired, caller.by)


@router.delete("/permits/{key}", status_code=204)
def forget_design(key: str, caller: CurrentCaller, site: CurrentSite, jobs: Jobs) -> None:
    permits.forget_design(site, jobs, key, caller.by)


@router.get("/permits/{key}/taught", **returns("image/jpeg"))
def what_was_taught(key: str, site: CurrentSite, refused: bool = False, edition: str | None = None) -> Response:
    """Returns views like those that the head learned from: the design behind glass or, if `refused`, miscoloured."""
    return jpeg(permits.preview_design(site, key, refused, edition))


@router.put("/permits/{key}/editions/{edition}")
def set_edition_days(key: str, edition: str, days: EditionDays, caller: CurrentCaller, site: CurrentSite) -> Warned:
    return Warned(warnings=editions.set_days(site, key, edition, _term(days.first_day, days.last_day), caller.by))


@router.delete("/permits/{key}/editions/{edition}")
def remove_edition(key: str, edition: str, caller: CurrentCaller, site: CurrentSite, jobs: Jobs) -> Warned:
    """Forgets one edition with its pictures. The others admit throughout."""
    return Warned(warnings=editions.remove_edition(site, jobs, key, edition, caller.by))


@router.get("/permits/{key}/pictures/{picture}", **returns("image/png"))
def get_permit_picture(key: str, picture: str, site: CurrentSite) -> Response:
    return Response(permits.get_picture(site, key, picture), media_type="image/png")


@router.delete("/permits/{key}/pictures/{picture}", status_code=204)
def remove_permit_picture(key: str, picture: str, caller: CurrentCaller, site: CurrentSite, jobs: Jobs) -> None:
    """Forgets one picture of an edition that has others. The edition admits throughout."""
    permits.remove_picture(site, jobs, key, picture, caller.by)


@router.get("/permits/{key}/outdated")
def list_outdated(key: str, site: CurrentSite) -> list[Holder]:
    """Lists who last showed an older edition than the newest, and then who has not been seen with any."""
    return editions.list_outdated(site, key)


@router.get("/permits/{key}/outdated.csv", **returns("text/csv"))
def export_outdated(key: str, caller: CurrentCaller, site: CurrentSite) -> Response:
    return csv_download("outdated-permits.csv", editions.export_outdated(site, key, caller.by))
