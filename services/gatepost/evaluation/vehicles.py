"""Average precision of a vehicle detector, for any vehicle and for each class."""

from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

from gatepost.errors import UserError
from gatepost.evaluation.curves import Curve, Guess
from gatepost.inference.local import open_session
from gatepost.inference.runtime import INPUT
from gatepost.progress import track
from gatepost.training.data.labelled import Label, Photo
from gatepost.vision.detections import Detection, suppressed
from gatepost.vision.labels import VEHICLE_TREE
from gatepost.vision.picture import Pixels, bounds, read_picture
from gatepost.vision.vehicles import LEAST_SCORE
from gatepost.vision.views import FRAME

Detector = Callable[[Pixels], list[Detection]]
MATCH_IOU, LEAST_WIDTH, LEAST_CONFIDENCE = 0.5, 0.1, 0.02
LEAST_TO_MEASURE = 5


def onnx_detector(path: Path) -> Detector:
    try:
        session = open_session(path)
    except Exception as error:  # ONNX Runtime's errors share no base class.
        raise UserError(f"{path} cannot be loaded: {error}") from error

    def detect(pixels: Pixels) -> list[Detection]:
        rows = session.run(None, {INPUT: FRAME.cut(pixels, bounds(pixels))[None]})[0][0]
        return suppressed(rows, bounds(pixels), 0, LEAST_CONFIDENCE)

    return detect


@dataclass(frozen=True)
class Frame:
    labels: list[Label]
    found: list[Detection]
    least_width: float
    """In pixels. A narrower vehicle counts neither way."""

    def wanted(self, name: str) -> list[Label]:
        clear = (each for each in self.labels if not each.doubtful and each.box.width >= self.least_width)
        return [each for each in clear if each.classes.get(name)]

    def guesses(self, name: str) -> list[Guess]:
        column, unfound, guesses = list(VEHICLE_TREE).index(name), self.wanted(name), []
        ignored = [each for each in self.labels if each not in unfound and each.classes.get(name) is not False]
        for each in sorted(self.found, key=lambda each: -each.confidences[column]):
            score = float(each.confidences[column])
            match = max(unfound, key=lambda label: label.box.iou(each.box), default=None)
            if match and match.box.iou(each.box) >= MATCH_IOU:
                unfound.remove(match)
                guesses.append(Guess(score, True))
            elif each.box.width >= self.least_width and not any(_covers(label, each) for label in ignored):
                guesses.append(Guess(score, False))
        return guesses


def _covers(ignored: Label, found: Detection) -> bool:
    in_region = ignored.doubtful and ignored.box.within(found.box).area >= 0.9 * found.box.area
    return in_region or ignored.box.iou(found.box) >= MATCH_IOU


def run_detector(detect: Detector, photos: list[Photo], least_width: float = LEAST_WIDTH) -> list[Frame]:
    frames = []
    for photo in track(photos, "Finding vehicles"):
        pixels = read_picture(photo.path)
        frames.append(Frame(photo.vehicles, detect(pixels), least_width * pixels.shape[1]))
    return frames


def class_curves(frames: list[Frame]) -> dict[str, Curve]:
    return {
        name: Curve(
            (guess for each in frames for guess in each.guesses(name)), sum(len(each.wanted(name)) for each in frames)
        )
        for name in VEHICLE_TREE
    }


def measurable(curves: dict[str, Curve]) -> dict[str, Curve]:
    return {name: curve for name, curve in curves.items() if curve.total >= LEAST_TO_MEASURE or not VEHICLE_TREE[name]}


def rows_of(curves: dict[str, Curve]) -> list[list[str]]:
    """A class that is too rare to measure, or that the detector has not learned, counts under its parent."""
    rows = []
    for name, curve in curves.items():
        figure = f"{curve.average_precision:.3f}"
        if name not in measurable(curves):
            figure = f"too few: counted as {VEHICLE_TREE[name]}"
        elif VEHICLE_TREE[name] and all(each.threshold < 1e-6 for each in curve.points):
            figure = f"not learned: reported as {VEHICLE_TREE[name]}"
        rows.append([name, str(curve.total), figure])
    return rows


def phantoms(frames: list[Frame]) -> tuple[int, int]:
    """In how many of how many frames without a vehicle one was reported."""
    empty = [each for each in frames if not each.labels]
    return sum(any(found.score >= LEAST_SCORE for found in each.found) for each in empty), len(empty)
