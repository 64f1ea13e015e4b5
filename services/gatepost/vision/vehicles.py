"""Finds the vehicle at the gate."""

from gatepost.domain.geometry import Box
from gatepost.inference.runtime import Model, Runner
from gatepost.vision.detections import Detection, nms
from gatepost.vision.labels import VEHICLE_TREE
from gatepost.vision.picture import Pixels, bounds
from gatepost.vision.views import FRAME

MIN_SCORE = 0.5
"""The confidence from which a vehicle counts as found. Chosen while looking at the acceptance photos."""
SURE_TYPE = 0.5
"""The probability, given its parent class, from which a type is named: likelier than not. Chosen by judgement."""


def prominence(vehicle: Detection, frame: Box) -> float:
    """A rank for being the vehicle at the gate: its size, less if it is doubtful, off to one side or farther up."""
    off_centre = abs(vehicle.box.centre[0] / frame.width - 0.5)
    return vehicle.box.area * vehicle.score**4 * (1 - off_centre) * vehicle.box.y1


async def find_vehicles(runtime: Runner, pixels: Pixels) -> list[Detection]:
    """The vehicles in a picture, the most prominent first."""
    frame = bounds(pixels)
    rows = await runtime.run(Model.VEHICLE_DETECTOR, FRAME.cut(pixels, frame)[None])
    return sorted(nms(rows[0], frame, 0, MIN_SCORE), key=lambda each: -prominence(each, frame))


def vehicle_type(vehicle: Detection) -> str:
    """The deepest class of the tree that is likelier than not."""
    confidences, name = dict(zip(VEHICLE_TREE, vehicle.confidences.tolist(), strict=True)), "vehicle"
    while children := [child for child, parent in VEHICLE_TREE.items() if parent == name]:
        best = max(children, key=confidences.__getitem__)
        if confidences[best] < SURE_TYPE * confidences[name]:
            break
        name = best
    return name
