"""Use cases for evidence pictures and cameras' snapshots."""

from datetime import datetime
from typing import Literal
from uuid import UUID

from gatepost.application.retention import has_room_for_pictures
from gatepost.application.site import Site
from gatepost.domain.decision import Decision
from gatepost.domain.geometry import Box, PixelBox, body_around
from gatepost.domain.messages import EvidenceImage
from gatepost.platform.errors import NotFound
from gatepost.storage import pictures as store
from gatepost.storage.decisions import get_record, touch_record
from gatepost.storage.samples import store_front, store_plate_crop
from gatepost.vision.picture import bounds, crop, decode, encoded

Part = Literal["plate", "permit", "vehicle"]
CLOSE_UP_HEIGHT = 220
"""The height of a close-up, in pixels. Chosen by judgement."""
MAX_CLOSE_UP_WIDTH = 1200
"""The greatest width of a close-up, in pixels. Chosen by judgement."""


def store_evidence(site: Site, image: EvidenceImage) -> None:
    """Stores a frame as a decision's evidence, a camera's snapshot or both, unless the site keeps no pictures."""
    decision, now = UUID(image.decision) if image.decision else None, site.clock()
    if not has_room_for_pictures(site):
        return
    with site.transaction() as transaction:
        if image.camera:
            store.save_snapshot(transaction, image.camera, image.jpeg, now)
        # A decision that was erased meanwhile gets no picture.
        if decision and touch_record(transaction, decision, now):
            store.save_picture(transaction, decision, image.jpeg, now)
            store_plate_crop(transaction, decision, image.plate, now)
            if image.front:
                store_front(transaction, decision, image.front, now)


def get_picture(site: Site, decision_id: UUID, part: Part | None = None) -> bytes:
    """Returns a decision's picture, or a close-up of one part of it, as a JPEG."""
    with site.transaction() as transaction:
        if (jpeg := store.find_picture(transaction, decision_id)) is None:
            raise NotFound("No picture is kept for this decision.")
        if part is None:
            return jpeg
        decision = get_record(transaction, decision_id).as_decision()
    pixels = decode(jpeg)
    if (box := close_up_box(decision, part)) is None:
        raise NotFound(f"No {part} was seen.")
    window = Box(*(edge * pixels.shape[1] / decision.width for edge in box))
    if part == "vehicle":
        window = window.intersection(bounds(pixels))
    else:
        window = Box.around(*window.centre, window.width + window.height / 2 + 2, window.height * 1.4 + 2)
    width = min(MAX_CLOSE_UP_WIDTH, round(CLOSE_UP_HEIGHT * window.width / window.height))
    return encoded(crop(pixels, window, (width, CLOSE_UP_HEIGHT)), "JPEG")


def close_up_box(decision: Decision, part: Part) -> PixelBox | None:
    """Returns the box that a close-up shows. For a permit that was seen only in another frame, it is the windshield."""
    if part == "plate":
        return decision.plate.box if decision.plate else None
    if part == "vehicle":
        around_plate = body_around(Box(*decision.plate.box)).rounded() if decision.plate else None
        return decision.vehicle.box if decision.vehicle else around_plate
    if decision.permit and decision.permit.box in [sticker.box for sticker in decision.stickers]:
        return decision.permit.box
    return decision.windshield.box if decision.windshield else None


def find_picture_time(site: Site, decision: UUID) -> datetime | None:
    """Returns when a decision's picture was stored, or None if it has none."""
    with site.transaction() as transaction:
        return store.picture_time(transaction, decision)


def get_snapshot(site: Site, camera: str) -> bytes:
    """Returns a recent frame of a camera, as a JPEG."""
    with site.transaction() as transaction:
        if (jpeg := store.find_snapshot(transaction, camera)) is None:
            raise NotFound("No frame of this camera is kept.")
        return jpeg


def find_snapshot_time(site: Site, camera: str) -> datetime | None:
    """Returns when a camera's snapshot was stored, or None if it has none."""
    with site.transaction() as transaction:
        return store.snapshot_time(transaction, camera)
