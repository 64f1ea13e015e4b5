"""Use cases for a guard's answer on which sticker is a permit, from which the permit head learns."""

from contextlib import suppress
from uuid import UUID

from gatepost.application.site import Site
from gatepost.application.vouching import take_word
from gatepost.domain.geometry import Box
from gatepost.domain.names import name_key
from gatepost.platform.errors import Conflict, NotFound
from gatepost.storage.audit import audit
from gatepost.storage.database import Transaction
from gatepost.storage.decisions import get_record
from gatepost.storage.examples import enrolled_classes
from gatepost.storage.pictures import find_picture
from gatepost.storage.samples import store_sticker
from gatepost.vision.colour import is_colourless
from gatepost.vision.picture import Pixels, decode, encoded, resized
from gatepost.vision.views import STICKER

SHOWN_SIZE = (192, 192)
"""The size at which a sticker is served, in pixels. It is twice the size at which the console draws it."""


def _crop(transaction: Transaction, decision_id: UUID, index: int) -> Pixels:
    decision, jpeg = get_record(transaction, decision_id).as_decision(), find_picture(transaction, decision_id)
    if jpeg is None or index >= len(decision.stickers):
        raise NotFound("This decision has no such sticker, or its picture is not kept.")
    pixels = decode(jpeg)
    return STICKER.cut(pixels, Box(*decision.stickers[index].box).scaled(pixels.shape[1] / decision.width))


def get_sticker(site: Site, decision: UUID, index: int) -> bytes:
    """Returns one of a decision's stickers, enlarged, as a JPEG."""
    with site.transaction() as transaction:
        return encoded(resized(_crop(transaction, decision, index), SHOWN_SIZE), "JPEG")


def name_sticker(site: Site, decision: UUID, index: int, design: str | None, by: str) -> None:
    """Stores a sticker as a sample of a design or, without one, of stickers that are no permit.

    Naming a design is also a guard's word that the permit is there.
    """
    with site.transaction() as transaction:
        if design and name_key(design) not in enrolled_classes(transaction).designs:
            raise NotFound(f"There is no design named {design!r}.")
        record, crop = get_record(transaction, decision), _crop(transaction, decision, index)
        # A sample without colour would teach that any colour will do.
        if not is_colourless(decode(find_picture(transaction, decision) or b"")):
            store_sticker(transaction, decision, design, encoded(crop, "PNG"), site.clock())
        if design:
            with suppress(Conflict):
                take_word(site, transaction, record, index, design)
        audit(transaction, by, "decision.sticker_named", str(decision), design or "no permit", decision=decision)
