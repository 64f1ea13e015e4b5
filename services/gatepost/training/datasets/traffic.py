"""Vehicle boxes from the gate's own records, each confirmed by a plate that was surely read on it."""

from pathlib import Path

from sqlmodel import col, select

from gatepost.domain.geometry import Box
from gatepost.domain.rules.plate import SURE
from gatepost.platform.progress import track
from gatepost.storage.database import Database
from gatepost.storage.decisions import as_decision
from gatepost.storage.tables import DecisionRow, PictureRow
from gatepost.training.datasets.labelled import Label, Photo
from gatepost.training.evaluation.vehicles import Detector
from gatepost.vision.picture import decode

MAX_PASSAGES, MAY_BE_A_VEHICLE = 2000, 0.15
VEHICLE = {"vehicle": True}


def traffic_photos(database: Database, detect: Detector, folder: Path) -> list[Photo]:
    """No plate vouches for whatever else the detector sees, so that is an ignore region."""
    folder.mkdir(parents=True, exist_ok=True)
    with database.transaction() as session:
        query = select(DecisionRow).join(PictureRow, col(PictureRow.decision) == DecisionRow.id)
        rows = session.exec(query.order_by(col(DecisionRow.time).desc()).limit(MAX_PASSAGES)).all()
    photos = []
    for row in track(rows, "Collecting passages"):
        decision = as_decision(row)
        if not (decision.vehicle and decision.plate and decision.plate.score >= SURE) or decision.corrected_plate:
            continue
        with database.transaction() as session:
            picture = session.get(PictureRow, row.id)
        if picture and Box(*decision.vehicle.box).contains_centre(Box(*decision.plate.box)):
            pixels = decode(picture.jpeg)
            box = Box(*decision.vehicle.box).scaled(pixels.shape[1] / decision.width)
            others = (each.box for each in detect(pixels) if each.score >= MAY_BE_A_VEHICLE and each.box.iou(box) < 0.5)
            labels = (
                Label("vehicle", box, classes=VEHICLE),
                *(Label("ignore", each, True, (), VEHICLE) for each in others),
            )
            photos.append(Photo(folder / f"{row.id.hex}.jpg", labels))
            photos[-1].path.write_bytes(picture.jpeg)
    return photos
