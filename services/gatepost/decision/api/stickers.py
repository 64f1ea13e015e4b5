"""A guard's answer on which sticker is a permit, from which the permit head learns."""

from typing import Annotated
from uuid import UUID

from fastapi import Path, Response
from pydantic import BaseModel
from sqlmodel import Session

from gatepost.decision.api.decisions import DecisionId, get_decision
from gatepost.decision.api.gates import Attempt
from gatepost.decision.context import Service, Store, api_router, returns
from gatepost.decision.downloads import jpeg
from gatepost.decision.fields import Text
from gatepost.domain.geometry import Box
from gatepost.domain.names import name_key
from gatepost.platform.errors import NotFound
from gatepost.storage.audit import audit
from gatepost.storage.examples import enrolled_classes
from gatepost.storage.samples import store_sticker
from gatepost.storage.tables import PictureRow
from gatepost.vision.picture import Pixels, decode, encoded, resized
from gatepost.vision.views import STICKER
from gatepost.web.auth import CurrentCaller

router = api_router("decisions")
Index = Annotated[int, Path(ge=0, description="Its place in the decision's `stickers`.")]


class Naming(BaseModel, extra="forbid"):
    design: Text | None
    """Null for a sticker that is none of the site's permits."""


def _crop(decision_id: UUID, index: int, session: Session) -> Pixels:
    decision, picture = get_decision(decision_id, session), session.get(PictureRow, decision_id)
    if picture is None or index >= len(decision.stickers):
        raise NotFound("This decision has no such sticker, or its picture is not kept.")
    pixels = decode(picture.jpeg)
    return STICKER.cut(pixels, Box(*decision.stickers[index].box).scaled(pixels.shape[1] / decision.width))


@router.get("/decisions/{decision_id}/stickers/{index}", **returns("image/jpeg"))
def get_sticker(decision_id: DecisionId, index: Index, session: Store) -> Response:
    return jpeg(encoded(resized(_crop(decision_id, index, session), (192, 192)), "JPEG"))


@router.put("/decisions/{decision_id}/stickers/{index}")
def name_sticker(
    decision_id: DecisionId, index: Index, naming: Naming, caller: CurrentCaller, service: Service, session: Store
) -> Attempt:
    """Apart from the answer, since a guard also lets in drivers who have left their permit at home."""
    if naming.design and name_key(naming.design) not in enrolled_classes(session).designs:
        raise NotFound(f"There is no design named {naming.design!r}.")
    store_sticker(
        session, decision_id, naming.design, encoded(_crop(decision_id, index, session), "PNG"), service.clock()
    )
    audit(session, caller.name, "decision.sticker_named", str(decision_id), naming.design or "no permit")
    return Attempt(worked=True, message="Noted. The site learns from it within five minutes.")
