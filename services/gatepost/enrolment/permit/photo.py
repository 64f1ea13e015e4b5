"""Cuts a permit out of its artwork or a phone's photo, or says why that cannot be done."""

from dataclasses import dataclass

import cv2
import numpy as np

from gatepost.domain.cut_outs import Correction
from gatepost.domain.geometry import Box
from gatepost.enrolment.permit import colours
from gatepost.enrolment.permit.artwork import KEPT_SIDE, MIN_SIDE, SIDE, to_keep, trimmed
from gatepost.enrolment.permit.outlines import box_of, mask_of
from gatepost.enrolment.permit.search import find_outline, outline_in_box
from gatepost.inference.runtime import Runner
from gatepost.platform.errors import UserError
from gatepost.vision.picture import Pixels, bounds, in_grey, no_larger_than
from gatepost.vision.stickers import verify

MIN_PLAIN_RIM = 0.6
"""The share of a picture's edge in one colour beyond which it is artwork. Chosen by judgement."""
MIN_EXACT_SHARE = 0.6
"""The share of a picture in four exact colours beyond which it is artwork. A photo has noise. Chosen by judgement."""
MIN_PRINT = 12
"""The CIELAB step that the sharpest fiftieth of a permit must show. Asphalt has about 5, and print over 20."""
MIN_PAPER_SHARE = 0.45
"""The share of a picture that one paper must cover for the permit to fill it. Chosen by judgement."""
PAPER_SPREAD = 14
"""The CIELAB distance within which two pixels are the same paper. Chosen by judgement."""
MIN_PAPER_SHINE = 55
"""The lightness and chroma, added up in CIELAB units, that tell paper from dark glass. Chosen by judgement."""
MIN_MARKS = 5
"""The number of printed marks that such paper must carry. Chosen by judgement."""
MAX_FIELD_SHARE = 0.3
"""The largest share of a permit that a field or a logo on it may cover. Chosen by judgement."""
MIN_MARKED_STICKER = 0.15
"""The verifier's probability of a sticker below which even what a manager marked is refused. Chosen by judgement."""
RIM = 0.05
"""The width of a permit's rim, which is not counted as print, as a share of its longer side. Chosen by judgement."""
MAX_ROLL = 24
"""The most degrees by which a permit is turned to make its print level. Chosen by judgement."""
MIN_LEVELLING_GAIN = 1.5
"""How many times sharper a turn must make the rows of print, or it is not made. Chosen by judgement."""
WHITE_REACH = 0.004
"""How far around a point its white is measured, as a share of the picture's longer side. Chosen by judgement."""
NO_PERMIT = (
    "No permit stands out in this picture. Photograph it straight on and near the middle, with its whole edge in "
    "view, or mark where it is."
)
WHITE_OR_PALE = (
    "The photo does not show whether the paper is white or a pale colour, and it was taken to be {}. If that is wrong, "
    "teach it with a point that is white, or with its colours kept."
)


@dataclass(frozen=True)
class CutOut:
    """A permit as it will be learned."""

    rgba: Pixels
    outline: np.ndarray
    """The x and y of the points around it, in the pixels of its picture."""
    warnings: tuple[str, ...] = ()

    @property
    def box(self) -> Box:
        return box_of(self.outline)


def is_artwork(rgba: Pixels) -> bool:
    """Whether a picture is a designer's file, with a transparent margin, a plain edge or exact colours."""
    rim = np.concatenate([rgba[0], rgba[-1], rgba[:, 0], rgba[:, -1]]).astype(np.int16)
    usual = np.abs(rim - np.median(rim, 0)).max(1) <= 2
    step = max(1, max(rgba.shape[:2]) // SIDE)
    _, counts = np.unique(np.ascontiguousarray(rgba[::step, ::step]).view(np.uint32), return_counts=True)
    exact = np.sort(counts)[-4:].sum() / counts.sum()
    return bool(rgba[..., 3].min() < 128 or usual.mean() > MIN_PLAIN_RIM or exact > MIN_EXACT_SHARE)


def _corners(box: Box) -> np.ndarray:
    return np.array([(box.x0, box.y0), (box.x1, box.y0), (box.x1, box.y1), (box.x0, box.y1)], float)


def _is_filled_by_permit(rgb: Pixels, outline: np.ndarray | None) -> bool:
    """Whether the photo is all printed paper, so that any outline in it is only a field or a logo."""
    small = no_larger_than(rgb, 2 * SIDE)
    lab, field = colours.lab(small), np.zeros(small.shape[:2], bool)
    if outline is not None:
        field = mask_of(outline * small.shape[1] / rgb.shape[1], small) > 0
    if field.mean() > MAX_FIELD_SHARE:
        return False
    paper = np.median(lab[~field], 0)
    distance = np.linalg.norm(lab - paper, axis=2)
    if np.mean(distance < PAPER_SPREAD) < MIN_PAPER_SHARE or paper[0] + np.hypot(*paper[1:]) < MIN_PAPER_SHINE:
        return False
    count, marks = cv2.connectedComponents((distance >= PAPER_SPREAD).astype(np.uint8))
    inked = set(marks[(distance > 2.5 * PAPER_SPREAD) & ~field].tolist())
    at_the_rim = set(np.concatenate([marks[0], marks[-1], marks[:, 0], marks[:, -1]]).tolist())
    return len(inked - at_the_rim) >= max(MIN_MARKS, count / 4)


async def _looks_like_a_sticker(runtime: Runner, rgb: Pixels, outline: np.ndarray) -> bool:
    return bool((await verify(runtime, rgb, [box_of(outline)]))[0, 0] >= MIN_MARKED_STICKER)


async def _outline(runtime: Runner, rgb: Pixels, correction: Correction) -> np.ndarray:
    """The points around the permit in a photo: as the manager gave them, or as they are found."""
    if correction.outline:
        outline = np.array(correction.outline, float)
    elif correction.box:
        box = Box(*correction.box).intersection(bounds(rgb))
        traced = await outline_in_box(runtime, rgb, box)
        outline = _corners(box) if traced is None else traced
    else:
        found = await find_outline(runtime, rgb)
        if _is_filled_by_permit(rgb, found) and await _looks_like_a_sticker(runtime, rgb, _corners(bounds(rgb))):
            return _corners(bounds(rgb))
        if found is None:
            raise UserError(NO_PERMIT)
        return found
    if not await _looks_like_a_sticker(runtime, rgb, outline):
        raise UserError("What was marked does not look like a sticker. Mark the whole permit, and nothing around it.")
    return outline


def _check_within(correction: Correction, rgba: Pixels) -> None:
    whole, size = bounds(rgba), f"the picture, which is {rgba.shape[1]} by {rgba.shape[0]} pixels"
    points = [*correction.outline, *([correction.white] if correction.white else [])]
    if not all(0 <= x <= whole.x1 and 0 <= y <= whole.y1 for x, y in points):
        raise UserError(f"A point is not in {size}.")
    if correction.box and not Box(*correction.box).intersection(whole).area:
        raise UserError(f"The box is not in {size}.")
    marked = box_of(np.array(correction.outline)) if correction.outline else Box(*correction.box or whole)
    is_a_line = correction.outline and cv2.contourArea(np.array(correction.outline, np.int32)) < MIN_SIDE**2 / 2
    if is_a_line or min((seen := marked.intersection(whole)).width, seen.height) < MIN_SIDE:
        raise UserError(f"A permit must be at least {MIN_SIDE} pixels on each side.")


def _inside(rgb: Pixels, outline: np.ndarray) -> Pixels:
    """What is inside the outline, as RGBA."""
    x0, y0, x1, y1 = box_of(outline).intersection(bounds(rgb)).rounded()
    near = no_larger_than(rgb[y0:y1, x0:x1], KEPT_SIDE)
    return np.dstack([near, mask_of((outline - (x0, y0)) * near.shape[1] / (x1 - x0), near)])


def _turned(rgba: Pixels, degrees: float) -> Pixels:
    margin = max(rgba.shape[:2]) // 4
    padded = np.pad(rgba, ((margin, margin), (margin, margin), (0, 0)), "edge")
    padded[..., 3] = np.pad(rgba[..., 3], margin)
    turn = cv2.getRotationMatrix2D((padded.shape[1] / 2, padded.shape[0] / 2), degrees, 1)
    return np.asarray(cv2.warpAffine(padded, turn, padded.shape[1::-1]), np.uint8)


def _clear_of_the_rim(rgba: Pixels) -> np.ndarray:
    reach = 1 + 2 * round(RIM * max(rgba.shape[:2]))
    return np.asarray(cv2.erode(rgba[..., 3], np.ones((reach, reach), np.uint8), borderValue=(0,)) > 127)


def _levelled(rgba: Pixels) -> Pixels:
    """The permit, turned so that its lines of print are level: their edges then fall into the fewest rows."""
    small = no_larger_than(rgba, 2 * SIDE)
    edges = np.abs(cv2.Sobel(in_grey(small[..., :3]), cv2.CV_32F, 0, 1)) * _clear_of_the_rim(small)
    y, x = np.nonzero(edges)

    def sharpness(degrees: int) -> float:
        rows = y * np.cos(np.radians(degrees)) - x * np.sin(np.radians(degrees)) + 2 * SIDE
        # Quarter rows, smoothed, or the pixel grid itself would favour some angles.
        profile = np.convolve(np.bincount((4 * rows).astype(int), edges[y, x], 1), np.hanning(15))
        return float(np.square(np.diff(profile)).sum())

    best = max(range(-MAX_ROLL, MAX_ROLL + 1), key=sharpness)
    return trimmed(_turned(rgba, best)) if sharpness(best) > MIN_LEVELLING_GAIN * sharpness(0) else rgba


def _has_print(rgba: Pixels) -> bool:
    inner = _clear_of_the_rim(small := no_larger_than(rgba, SIDE))
    steps = np.linalg.norm(cv2.morphologyEx(colours.lab(small[..., :3]), cv2.MORPH_GRADIENT, np.ones((3, 3))), axis=2)
    return bool(inner.any() and np.percentile(steps[inner], 98) >= MIN_PRINT)


def _white_at(rgb: Pixels, x: int, y: int) -> np.ndarray:
    reach = 1 + round(WHITE_REACH * max(rgb.shape[:2]))
    return np.asarray(np.median(rgb[max(y - reach, 0) : y + reach, max(x - reach, 0) : x + reach], (0, 1)))


async def cut_out(runtime: Runner, rgba: Pixels, correction: Correction) -> CutOut:
    """The permit in a picture: alone, level and in its own colours. Raises UserError if there is none to learn."""
    _check_within(correction, rgba)
    if not (correction.box or correction.outline or correction.white) and is_artwork(rgba):
        return CutOut(to_keep(rgba), _corners(bounds(rgba)))
    rgb = np.ascontiguousarray(rgba[..., :3])
    outline = await _outline(runtime, rgb, correction)
    permit = _inside(rgb, outline)
    if not _has_print(permit):
        raise UserError("What was cut out has no sharp print on it, so it is no permit, or the photo is blurred.")
    white, warnings = None, []
    if correction.white:
        white = _white_at(rgb, *correction.white)
    elif not correction.keep_colours:
        white = colours.white_in(permit)
        if colours.is_doubtful(permit):
            warnings.append(WHITE_OR_PALE.format("a pale colour" if white is None else "white"))
    return CutOut(to_keep(_levelled(colours.corrected(permit, white))), outline, tuple(warnings))
