"""Scores the sticker pipeline stage by stage, as the ParkingSticker paper does."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path

import cv2
import numpy as np

from gatepost.domain.geometry import Box
from gatepost.inference.local import LocalRuntime, open_session
from gatepost.inference.repository import Repository
from gatepost.inference.runtime import INPUT, Model
from gatepost.platform.errors import UserError
from gatepost.training.datasets.labelled import Photo
from gatepost.training.evaluation.curves import Curve, Prediction
from gatepost.vision.detections import Detection, nms
from gatepost.vision.parts import find_parts
from gatepost.vision.picture import Pixels, bounds, crop, read_picture
from gatepost.vision.stickers import MAX_CANDIDATES, MIN_CONFIDENCE, is_on_glass, sticker_score, verify
from gatepost.vision.vehicles import find_vehicles
from gatepost.vision.views import WINDSHIELD

HIT_MARGIN = 3
"""How far outside a labelled sticker a detection's centre may be, in pixels. Chosen by judgement."""
STAGE_THRESHOLD = 0.5
"""The probability at which the stages that are not served are scored: likelier than not."""
SAME_STICKER_IOU = 0.2
"""The overlap (IoU) from which two boxes are the same sticker, as in serving."""


@dataclass(frozen=True)
class Candidate:
    """A possible sticker, with the detector's and the verifier's probabilities."""

    box: Box
    detected: float
    verified: float


Scored = list[tuple[float, Box]]
Stage = Callable[[list[Candidate]], Scored]


def _top_then_verifier(candidates: list[Candidate]) -> Scored:
    best = sorted(candidates, key=lambda each: -each.detected)[:1]
    return [(each.detected, each.box) for each in best if each.verified >= STAGE_THRESHOLD]


def verified(candidates: list[Candidate]) -> Scored:
    """The candidates with their combined scores, best first."""
    return sorted(((sticker_score(each.detected, each.verified), each.box) for each in candidates), reverse=True)


SERVED = "verifier, then top-1 (as served)"
STAGES: dict[str, Stage] = {
    "detector alone": lambda found: [(each.detected, each.box) for each in found],
    "with top-1": lambda found: sorted(((each.detected, each.box) for each in found), reverse=True)[:1],
    "top-1, then verifier (the paper)": _top_then_verifier,
    SERVED: lambda found: verified(found)[:1],
}


class StickerFinder:
    """Finds sticker candidates with one or more detectors.

    Each detector sees the windshield or the whole frame, as its size says. Several make an ensemble.
    """

    def __init__(self, repository: Repository, detectors: Sequence[Path] = ()) -> None:
        others = (Model.VEHICLE_DETECTOR, Model.PART_DETECTOR, Model.STICKER_VERIFIER)
        self._runtime = LocalRuntime({model: repository.runnable(model) for model in others})
        try:
            self._detectors = [open_session(path) for path in detectors or [repository.graph(Model.STICKER_DETECTOR)]]
        except Exception as error:  # ONNX Runtime's errors share no base class.
            raise UserError(f"A detector cannot be loaded: {error}") from error

    async def candidates(self, pixels: Pixels) -> list[Candidate]:
        """The candidates on the main vehicle. A frame without a vehicle has none."""
        if not (vehicles := [each.box for each in await find_vehicles(self._runtime, pixels)]):
            return []
        glass = (await find_parts(self._runtime, pixels, vehicles[0], vehicles[1:])).windshield
        return await self.on_windshield(pixels, glass, vehicles[1:])

    async def on_windshield(self, pixels: Pixels, glass: Box | None, neighbours: Sequence[Box] = ()) -> list[Candidate]:
        opinions = []
        for session in self._detectors:
            height, width = session.get_inputs()[0].shape[1:3]
            whole_frame, found = (width, height) != WINDSHIELD.size, []
            if window := bounds(pixels) if whole_frame else glass and WINDSHIELD.window(glass):
                rows = session.run(None, {INPUT: crop(pixels, window, (width, height))[None]})[0][0]
                found = nms(rows, window, 0, MIN_CONFIDENCE, overlap=SAME_STICKER_IOU)
            opinions.append([each for each in found if whole_frame or (glass and is_on_glass(each, glass, neighbours))])
        agreed = ensemble(opinions)[:MAX_CANDIDATES]
        if not agreed:
            return []
        probabilities = (await verify(self._runtime, pixels, [box for _, box in agreed]))[:, 0]
        return [
            Candidate(box, score, float(probability))
            for (score, box), probability in zip(agreed, probabilities, strict=True)
        ]


def ensemble(opinions: list[list[Detection]]) -> Scored:
    """Several detectors' boxes at their mean confidence, best first. A detector that saw nothing there counts as 0."""
    merged: Scored = []
    for found in sorted((each for opinion in opinions for each in opinion), key=lambda each: -each.score):
        if all(found.box.iou(box) < SAME_STICKER_IOU for _, box in merged):
            there = (
                [each.score for each in opinion if each.box.iou(found.box) >= SAME_STICKER_IOU] for opinion in opinions
            )
            merged.append((float(np.mean([max(scores, default=0) for scores in there])), found.box))
    return sorted(merged, reverse=True)


def hits(box: Box, sticker: Box) -> bool:
    """Whether a detection's centre is on a labelled sticker."""
    return Box.around(*sticker.centre, sticker.width + 2 * HIT_MARGIN, sticker.height + 2 * HIT_MARGIN).contains_centre(
        box
    )


@dataclass(frozen=True)
class StickerResult:
    """A labelled photo, with the candidates that were found in it."""

    photo: Photo
    candidates: list[Candidate]

    @property
    def is_bare(self) -> bool:
        return not self.photo.named("sticker")

    def is_right(self, box: Box) -> bool:
        return any(hits(box, each.box) for each in self.photo.named("sticker"))


def curve_of(frames: list[StickerResult], stage: Stage, bare_ratio: float | None) -> Curve:
    """One stage's curve.

    A frame is found if any of its stickers is. `bare_ratio` weighs the bare frames as so many for each other one.
    """
    bare = sum(each.is_bare for each in frames)
    weight, predictions = bare_ratio * (len(frames) - bare) / bare if bare_ratio and bare else 1, []
    for frame in frames:
        found = stage(frame.candidates)
        predictions += sorted(Prediction(score, True) for score, box in found if frame.is_right(box))[-1:]
        predictions += [
            Prediction(score, False, weight if frame.is_bare else 1) for score, box in found if not frame.is_right(box)
        ]
    return Curve(predictions, len(frames) - bare)


def worst_mistakes(frames: list[StickerResult], threshold: float, count: int = 18) -> list[tuple[str, Pixels]]:
    """Captioned close-ups of the boldest false alarms and the plainest misses."""
    mistakes = []
    for frame in frames:
        score, box = next(iter(verified(frame.candidates)), (0.0, None))
        if box and score >= threshold and not frame.is_right(box):
            mistakes.append((score, f"False alarm at {score:.2f}", frame.photo, box))
        elif score < threshold and not frame.is_bare:
            mistakes.append((1 - score, f"Missed at {score:.2f}", frame.photo, frame.photo.named("sticker")[0].box))
    shown = []
    for _, caption, photo, box in sorted(mistakes, key=lambda each: -each[0])[:count]:
        side = max(box.width, box.height, 12)
        image = crop(read_picture(photo.path), Box.around(*box.centre, 12 * side, 5 * side), (480, 200))
        cv2.rectangle(image, (212, 72), (268, 128), (255, 40, 40))
        shown.append((f"{caption}: {photo.path.name[-40:]}", image))
    return shown
