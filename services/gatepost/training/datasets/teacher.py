"""DETR-R50 supplies the vehicle boxes that a set does not label, and is the heavy detector to compare with."""

import json
from pathlib import Path

import numpy as np
import torch

from gatepost.domain.geometry import Box
from gatepost.platform.progress import track
from gatepost.training.evaluation.vehicles import Detector
from gatepost.vision.detections import Detection
from gatepost.vision.labels import VEHICLE_TREE
from gatepost.vision.picture import Pixels, bounds, read_picture

TEACHER = "facebook/detr-resnet-50"
VEHICLES = ("car", "truck", "bus", "motorcycle")
MIN_CONFIDENCE = 0.3
"""The teacher's confidence beyond which a box is kept. Chosen by judgement."""

Prediction = tuple[str, float, Box]


def teacher_predictions(pictures: list[Path], cache: Path) -> dict[Path, list[Prediction]]:
    """The teacher's vehicles in each picture, cached in a JSON file."""
    known = json.loads(cache.read_text()) if cache.exists() else {}
    if missing := [path for path in pictures if _key(path) not in known]:
        detect = detr_detector()
        for path in track(missing, "Finding unlabelled vehicles"):
            known[_key(path)] = [_predict(each) for each in detect(read_picture(path)) if each.score > MIN_CONFIDENCE]
        cache.write_text(json.dumps(known))
    return {path: [(name, score, Box(*box)) for name, score, box in known[_key(path)]] for path in pictures}


def _key(path: Path) -> str:
    return "/".join(path.parts[-3:])


def _predict(found: Detection) -> Prediction:
    confidences = dict(zip(VEHICLE_TREE, found.confidences.tolist(), strict=True))
    return max(VEHICLES, key=confidences.__getitem__), found.score, found.box


def detr_detector() -> Detector:
    """DETR-R50 as a detector of our vehicle classes."""
    from transformers import DetrForObjectDetection, DetrImageProcessor

    processor = DetrImageProcessor.from_pretrained(TEACHER, size={"shortest_edge": 384, "longest_edge": 640})
    model = DetrForObjectDetection.from_pretrained(TEACHER)
    columns = {name: int(index) for index, name in (model.config.id2label or {}).items() if name in VEHICLES}

    @torch.inference_mode()
    def detect(pixels: Pixels) -> list[Detection]:
        with torch.autocast("cpu", torch.bfloat16):
            output = model(**processor(images=pixels.copy(), return_tensors="pt"))
        whole, found = bounds(pixels), []
        for probabilities, shares in zip(
            output.logits[0].float().softmax(-1), output.pred_boxes[0].tolist(), strict=True
        ):
            known = {name: float(probabilities[column]) for name, column in columns.items()}
            # A van is half car and half truck to the teacher, but wholly a vehicle.
            known["vehicle"] = sum(known.values())
            confidences = np.array([known.get(name, 0) for name in VEHICLE_TREE], np.float32)
            found.append(Detection(whole.part(Box.around(*shares)).intersection(whole), known["vehicle"], confidences))
        return found

    return detect
