"""Vehicle boxes from the gate's own records, each confirmed by a plate that was surely read on it."""

from pathlib import Path

from sqlmodel import col, select

from gatepost.decision.rules.plate import SURE
from gatepost.decision.store.database import Database
from gatepost.decision.store.decisions import as_decision
from gatepost.decision.store.tables import DecisionRow, PictureRow
from gatepost.evaluation.vehicles import Detector
from gatepost.geometry import Box
from gatepost.progress import track
from gatepost.training.data.labelled import Label, Photo
from gatepost.vision.picture import decode

MOST_PASSAGES, MAY_BE_A_VEHICLE = 2000, 0.15
VEHICLE = {"vehicle": True}


def traffic_photos(database: Database, detect: Detector, folder: Path) -> list[Photo]:
    """No plate vouches for whatever else the detector sees, so that is an ignore region."""
    folder.mkdir(parents=True, exist_ok=True)
    with database.transaction() as session:
        query = select(DecisionRow).join(PictureRow, col(PictureRow.decision) == DecisionRow.id)
        rows = session.exec(query.order_by(col(DecisionRow.time).desc()).limit(MOST_PASSAGES)).all()
    photos = []
    for row in track(rows, "Collecting passages"):
        decision = as_decision(row)
        if not (decision.vehicle and decision.plate and decision.plate.score >= SURE) or decision.corrected_plate:
            continue
        with database.transaction() as session:
            picture = session.get(PictureRow, row.id)
        if picture and Box(*decision.vehicle.box).holds(Box(*decision.plate.box)):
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
