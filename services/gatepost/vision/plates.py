"""Reads a plate: the texts that it may be, each with its probability, and whether all of it is in view."""

from collections import defaultdict

import numpy as np

from gatepost.domain.analysis import PlateRead
from gatepost.domain.geometry import Box
from gatepost.inference.runtime import Floats, Model, Runner
from gatepost.vision.ctc import beam_search
from gatepost.vision.labels import ALPHABET
from gatepost.vision.picture import Pixels, bounds, in_grey
from gatepost.vision.plate_locator import PlateCandidate, refine
from gatepost.vision.quads import Quad, box_of, grown, straightened
from gatepost.vision.views import PLATE

CLASSES = len(ALPHABET) + 1
"""The reader's classes: the blank, and then each character."""
LOGITS = slice(2 * CLASSES)
CUT_LOGIT = 2 * CLASSES
FEATURES = slice(CUT_LOGIT + 1, None)
"""The places of the two rows' logits, the logit of a cut and the features, in a column of the reader's output."""
FIRST_FRAMINGS = [(0.06, 0.1), (0.035, 0.04)]
"""Margins across and down, as shares of the plate. The corners are only roughly right, so several are read."""
MORE_FRAMINGS = [(0.09, 0.17), (0.02, 0.12), (0.075, 0.02)]
"""Those that are read as well when the first leave any doubt."""
SETTLED = 0.98
"""The probability from which more framings would change no verdict. Chosen by judgement."""
MIN_LENGTH = 2
"""The fewest characters that count as a plate."""
MIN_PROBABILITY = 0.02
"""Below this for its likeliest text, a plate is unreadable. Chosen by judgement."""
MAX_CUT = {5: 0.05, 6: 0.1, 7: 0.2}
"""The probability of a hidden part from which a plate counts as cut, by the length of its text. A part of a plate is
short, and few whole plates are. Chosen on real frames with simulated posts and arms."""
CLEARANCE = (0.04, 0.03)
"""How far inside the picture a plate must lie, in shares of its width and height, to allow for the corners' error."""
LOOK_AGAIN_IOU = 0.6
"""A rough box that overlaps the plate found in it by less than this was a poor frame for it. Chosen by judgement."""


def crops_of(pixels: Pixels, quad: Quad, framings: list[tuple[float, float]]) -> Pixels:
    """The reader's input: the straightened plate, in grey, once for each framing."""
    return np.stack([in_grey(straightened(pixels, grown(quad, *each), PLATE.size)) for each in framings])[..., None]


def readings_of(outputs: Floats) -> dict[str, float]:
    """The probability of each text, upper row first, as the mean over the framings."""
    logits = outputs[..., LOGITS].reshape(len(outputs), -1, 2, CLASSES)
    rows = np.exp(logits - logits.max(-1, keepdims=True))  # SciPy's softmax would add 0.3 s to every start.
    rows /= rows.sum(-1, keepdims=True)
    # A blank between the rows keeps a character that ends one from merging with the one that begins the next.
    blank, readings = np.eye(1, CLASSES, dtype=np.float32), defaultdict[str, float](float)
    for each in rows:
        for text, probability in beam_search(np.concatenate([each[:, 0], blank, each[:, 1]])).items():
            readings[text] += probability / len(outputs)
    return {text: probability for text, probability in readings.items() if len(text) >= MIN_LENGTH}


def is_cut(plate: PlateCandidate, length: int, outputs: Floats, picture: Box) -> bool:
    """Whether the picture's edge or something in front may hide a part of the plate."""
    reach = box_of(grown(plate.quad, *CLEARANCE))
    log_odds = np.logaddexp.reduce(outputs[..., CUT_LOGIT], 1)
    by_reader = float(np.exp(log_odds - np.logaddexp(0, log_odds)).mean())
    bar = MAX_CUT[min(max(length, min(MAX_CUT)), max(MAX_CUT))]
    return reach.intersection(picture) != reach or (by_reader + 1 - plate.whole) / 2 > bar


async def read_candidate(runtime: Runner, pixels: Pixels, plate: PlateCandidate) -> PlateRead | None:
    """None if it is unreadable."""
    outputs = await runtime.run(Model.PLATE_READER, crops_of(pixels, plate.quad, FIRST_FRAMINGS))
    box, corners = plate.box.intersection(bounds(pixels)).rounded(), plate.quad.round().astype(int).ravel().tolist()
    read = PlateRead.of(readings_of(outputs), box, corners)
    if read is None or read.score < SETTLED:
        more = await runtime.run(Model.PLATE_READER, crops_of(pixels, plate.quad, MORE_FRAMINGS))
        read = PlateRead.of(readings_of(outputs := np.concatenate([outputs, more])), box, corners)
    if read is None or read.score < MIN_PROBABILITY:
        return None
    return read.model_copy(update={"cut": is_cut(plate, len(read.text), outputs, bounds(pixels))})


async def read_plate(runtime: Runner, pixels: Pixels, rough: Box) -> PlateRead | None:
    """The plate that a rough box is on. None if there is none, or it is unreadable."""
    plate = await refine(runtime, pixels, rough)
    if plate and plate.box.iou(rough) < LOOK_AGAIN_IOU:
        plate = await refine(runtime, pixels, plate.box)
    return await read_candidate(runtime, pixels, plate) if plate else None
