"""Average precision of a vehicle detector, for any vehicle and for each class."""

from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

from gatepost.inference.local import open_session
from gatepost.inference.runtime import INPUT
from gatepost.platform.errors import UserError
from gatepost.platform.progress import track
from gatepost.training.datasets.labelled import Label, Photo
from gatepost.training.evaluation.curves import Curve, Prediction
from gatepost.vision.detections import Detection, nms
from gatepost.vision.labels import VEHICLE_TREE
from gatepost.vision.picture import Pixels, bounds, read_picture
from gatepost.vision.vehicles import MIN_SCORE
from gatepost.vision.views import FRAME

Detector = Callable[[Pixels], list[Detection]]
MATCH_IOU = 0.5
"""The overlap (IoU) from which a detection is right, as in PASCAL VOC."""
MIN_WIDTH = 0.1
"""The share of the frame's width below which a vehicle counts neither way. Chosen by judgement."""
MIN_CONFIDENCE = 0.02
"""The confidence from which a detection enters the curve. Chosen by judgement."""
MIN_TO_MEASURE = 5
"""The fewest vehicles for which a class gets a figure. Chosen by judgement."""


def onnx_detector(path: Path) -> Detector:
    """The detector in an ONNX file."""
    try:
        session = open_session(path)
    except Exception as error:  # ONNX Runtime's errors share no base class.
        raise UserError(f"{path} cannot be loaded: {error}") from error

    def detect(pixels: Pixels) -> list[Detection]:
        rows = session.run(None, {INPUT: FRAME.cut(pixels, bounds(pixels))[None]})[0][0]
        return nms(rows, bounds(pixels), 0, MIN_CONFIDENCE)

    return detect


@dataclass(frozen=True)
class VehicleResult:
    """A photo's labelled vehicles, with those that a detector found."""

    labels: list[Label]
    found: list[Detection]
    min_width: float
    """The width in pixels below which a vehicle counts neither way."""

    def wanted(self, name: str) -> list[Label]:
        """The vehicles of this class that should be found."""
        clear = (each for each in self.labels if not each.doubtful and each.box.width >= self.min_width)
        return [each for each in clear if each.classes.get(name)]

    def predictions(self, name: str) -> list[Prediction]:
        """The detections of this class, each matched to a label or counted as wrong."""
        column, unfound, predictions = list(VEHICLE_TREE).index(name), self.wanted(name), []
        ignored = [each for each in self.labels if each not in unfound and each.classes.get(name) is not False]
        for each in sorted(self.found, key=lambda each: -each.confidences[column]):
            score = float(each.confidences[column])
            match = max(unfound, key=lambda label: label.box.iou(each.box), default=None)
            if match and match.box.iou(each.box) >= MATCH_IOU:
                unfound.remove(match)
                predictions.append(Prediction(score, True))
            elif each.box.width >= self.min_width and not any(_covers(label, each) for label in ignored):
                predictions.append(Prediction(score, False))
        return predictions


def _covers(ignored: Label, found: Detection) -> bool:
    in_region = ignored.doubtful and ignored.box.intersection(found.box).area >= 0.9 * found.box.area
    return in_region or ignored.box.iou(found.box) >= MATCH_IOU


def run_detector(detect: Detector, photos: list[Photo], min_width: float = MIN_WIDTH) -> list[VehicleResult]:
    frames = []
    for photo in track(photos, "Finding vehicles"):
        pixels = read_picture(photo.path)
        frames.append(VehicleResult(photo.vehicles, detect(pixels), min_width * pixels.shape[1]))
    return frames


def class_curves(frames: list[VehicleResult]) -> dict[str, Curve]:
    return {
        name: Curve(
            (prediction for each in frames for prediction in each.predictions(name)),
            sum(len(each.wanted(name)) for each in frames),
        )
        for name in VEHICLE_TREE
    }


def measurable(curves: dict[str, Curve]) -> dict[str, Curve]:
    """The curves of the classes that have enough vehicles to measure."""
    return {name: curve for name, curve in curves.items() if curve.total >= MIN_TO_MEASURE or not VEHICLE_TREE[name]}


def rows_of(curves: dict[str, Curve]) -> list[list[str]]:
    """A table row for each class.

    A class that is too rare to measure, or that the detector has not learned, counts under its parent.
    """
    rows = []
    for name, curve in curves.items():
        figure = f"{curve.average_precision:.3f}"
        if name not in measurable(curves):
            figure = f"too few: counted as {VEHICLE_TREE[name]}"
        elif VEHICLE_TREE[name] and all(each.threshold < 1e-6 for each in curve.points):
            figure = f"not learned: reported as {VEHICLE_TREE[name]}"
        rows.append([name, str(curve.total), figure])
    return rows


def false_positives(frames: list[VehicleResult]) -> tuple[int, int]:
    """The number of frames without a vehicle in which one was reported, and the number of such frames."""
    empty = [each for each in frames if not each.labels]
    return sum(any(found.score >= MIN_SCORE for found in each.found) for each in empty), len(empty)
