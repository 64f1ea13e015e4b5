"""What surrounds a plate's characters: bands, captions, tabs, pictures, frames and bolts."""

import cv2
import numpy as np

from gatepost.training.synthetic_plates import marks
from gatepost.training.synthetic_plates.canvas import Canvas, Edges


def _variant(canvas: Canvas) -> int:
    return canvas.rng.randrange(marks.VARIANTS)


def _caption(canvas: Canvas, top: float, bottom: float, grey: int, widest: float = 0.7) -> None:
    mark = marks.caption(_variant(canvas), canvas.caption_fonts)
    natural = mark.shape[1] / mark.shape[0] * (bottom - top) * canvas.height / canvas.width
    half = min(widest, natural * canvas.rng.uniform(0.9, 1.7)) / 2
    canvas.stamp(mark, (0.5 - half, top, 0.5 + half, bottom), grey)


def _number(canvas: Canvas, box: Edges, grey: int) -> None:
    canvas.stamp(marks.word(f"{canvas.rng.randrange(100):02}", canvas.rng.randrange(4)), box, grey)


def _band(canvas: Canvas, left: float, bottom: float) -> tuple[float, float]:
    right = left + (0.085 if canvas.width > 3 * canvas.height else 0.11)
    canvas.fill((left, 0, right, bottom), canvas.rng.randint(35, 130))
    centre, radius = canvas.point((left + right) / 2, 0.3 * bottom), round(0.028 * canvas.width)
    cv2.circle(canvas.pixels, centre, radius, canvas.rng.randint(110, 200), 1, cv2.LINE_AA)
    return left + 0.015, right - 0.015


def country_band(canvas: Canvas) -> None:
    if canvas.rng.random() < 0.85:
        bottom = 1 if canvas.width > 3 * canvas.height else 0.5
        left, right = _band(canvas, 0.005, bottom)
        code = canvas.rng.choice(
            ["D", "F", "I", "E", "S", "N", "B", "A", "H", "GB", "PL", "CZ", "NL", "RO", "TR", "UA"]
        )
        inset = {"I": 0.022}.get(code, 0.012 if len(code) == 1 else 0)
        canvas.stamp(marks.word(code), (left + inset, 0.62 * bottom, right - inset, 0.88 * bottom), 235)


def region_band(canvas: Canvas) -> None:
    left, right = _band(canvas, 0.912, 1)
    _number(canvas, (left, 0.58, right, 0.88), 235)


def region_box(canvas: Canvas) -> None:
    """The box round a GOST region code, with "RUS" and the flag under the code."""
    left, top = (0.735, 0.0) if canvas.width > 3 * canvas.height else (0.55, 0.5)
    corners = np.array([canvas.point(left, 1), canvas.point(left, top), canvas.point(1, top)])
    cv2.polylines(canvas.pixels, [corners], False, canvas.paint, canvas.rng.choice([1, 1, 2]))
    x, y = 1 - left, 1 - top
    canvas.stamp(marks.word("RUS"), (1 - 0.86 * x, 1 - 0.28 * y, 1 - 0.45 * x, 1 - 0.1 * y), canvas.paint)
    canvas.fill((1 - 0.39 * x, 1 - 0.22 * y, 1 - 0.14 * x, 1 - 0.1 * y), canvas.tone(0.4, 0.8))


def top_band(canvas: Canvas) -> None:
    bottom = canvas.above - 0.05
    canvas.fill((0, 0, 1, bottom), canvas.rng.randint(30, 120))
    _caption(canvas, 0.3 * bottom, 0.82 * bottom, 235, 0.45)
    for left in (0.04, 0.87):
        canvas.stamp(marks.emblem(_variant(canvas)), (left, 0.2 * bottom, left + 0.09, 0.9 * bottom), 220)
    canvas.stamp(marks.word("BR"), (0.02, 0.8, 0.065, 0.91), canvas.paint)


def city_strip(canvas: Canvas) -> None:
    bottom = canvas.above - 0.06
    if canvas.rng.random() < 0.7:
        cv2.rectangle(canvas.pixels, canvas.point(0.14, 0.06), canvas.point(0.86, bottom + 0.02), canvas.tone(0.1, 0.6))
    _caption(canvas, 0.4 * bottom, bottom, canvas.tone(0.7, 1), 0.62)


def expiry_line(canvas: Canvas) -> None:
    rng, top = canvas.rng, canvas.below + canvas.rng.uniform(0.07, 0.12)
    left, bottom = rng.choice([0.36, 0.36, 0.58]), min(0.93, top + rng.uniform(0.15, 0.22))
    _number(canvas, (left, top, left + 0.12, bottom), canvas.paint)
    canvas.fill((left + 0.145, top + 0.07, left + 0.16, top + 0.11), canvas.paint)
    _number(canvas, (left + 0.185, top, left + 0.305, bottom), canvas.paint)
    if rng.random() < 0.3:
        canvas.fill((0, top - 0.05, 1, top - 0.03), canvas.paint)
    canvas.stamp(marks.emblem(_variant(canvas)), (0.06, top, 0.11, bottom), canvas.tone(0, 0.8))


def captions(canvas: Canvas) -> None:
    for top, bottom in ((0.04, canvas.above - 0.025), (canvas.below + 0.025, 0.96)):
        if bottom - top > 0.06 and canvas.rng.random() < 0.85:
            spare = (bottom - top - min(0.2, (bottom - top) * canvas.rng.uniform(0.55, 1))) / 2
            _caption(canvas, top + spare, bottom - spare, canvas.tone(0.5, 1))


def tabs(canvas: Canvas) -> None:
    """Month and year stickers."""
    rng = canvas.rng
    top, bottom = (0.06, canvas.above - 0.04) if rng.random() < 0.7 else (canvas.below + 0.03, 0.95)
    for left in (0.035, 0.835):
        if rng.random() < 0.6:
            grey = rng.randint(40, 250)
            canvas.fill((left, top, left + 0.13, bottom), grey)
            text = rng.choice(["JAN", "MAR", "JUN", "SEP", "OCT", "DEC"]) if left < 0.5 else str(rng.randint(1, 30))
            canvas.stamp(marks.word(text), (left + 0.02, top + 0.025, left + 0.11, bottom - 0.025), 255 * (grey < 130))


def artwork(canvas: Canvas) -> None:
    """Skies, skylines and pictures behind the characters."""
    rng = canvas.rng
    if rng.random() < 0.4:
        canvas.stamp(marks.texture(_variant(canvas)), (0, 0, 1, 1), canvas.tone(0.1, 0.5))
    if rng.random() < 0.3:
        level, edge = rng.uniform(0.15, 0.9), rng.choice([0, 1, 1])
        ridge = [canvas.point(x / 12, level + rng.uniform(-0.09, 0.09)) for x in range(13)]
        outline = np.array([canvas.point(0, edge), *ridge, canvas.point(1, edge)])
        cv2.fillPoly(canvas.pixels, [outline], canvas.tone(0.1, 0.42))
    if rng.random() < 0.35:
        x, reach = rng.choice([0.5, rng.uniform(0.2, 0.8)]), rng.uniform(0.08, 0.18)
        box = x - reach, 0.53 - 2 * reach, x + reach, 0.53 + 2 * reach
        canvas.stamp(marks.emblem(_variant(canvas)), box, canvas.tone(0.25, 0.6))
    if rng.random() < 0.15:
        canvas.fill((0, 0, 1, canvas.above - 0.03), canvas.tone(0.3, 0.9))


def rim(canvas: Canvas) -> None:
    inset = canvas.rng.choice([0, 1, 1, 2, 3])
    left, top, right, bottom, cut = inset, inset, canvas.width - 1 - inset, canvas.height - 1 - inset, 2
    xs = [left + cut, right - cut, right, right, right - cut, left + cut, left, left]
    ys = [top, top, top + cut, bottom - cut, bottom, bottom, bottom - cut, top + cut]
    grey = canvas.rng.choice([canvas.paint, canvas.tone(0.15, 1)])
    cv2.polylines(canvas.pixels, [np.array([xs, ys]).T], True, grey, canvas.rng.choice([1, 1, 2]))


def frame(canvas: Canvas) -> None:
    """A dealer's frame or plate holder, which hides the captions and may reach the characters."""
    rng = canvas.rng
    grey = rng.choice([rng.randint(5, 60), rng.randint(5, 60), rng.randint(120, 250)])
    cv2.rectangle(canvas.pixels, (0, 0), canvas.point(1, 1), grey, rng.randint(2, max(3, canvas.height // 12)))
    inset = rng.choice([0, 0, rng.uniform(0.1, 0.25)])
    upper, lower = canvas.above * rng.uniform(0.2, 1), 1 - (1 - canvas.below) * rng.uniform(0.5, 1.05)
    for top, bottom in ((0, upper), (lower, 1)):
        canvas.fill((inset, top, 1 - inset, bottom), grey)
        if bottom - top > 0.07 and rng.random() < 0.85:
            spare = 0.17 * (bottom - top)
            _caption(canvas, top + spare, bottom - spare, 235 if grey < 128 else 25, 0.9 - 2 * inset)


def bolts(canvas: Canvas) -> None:
    rng = canvas.rng
    x, radius = rng.choice([0.21, rng.uniform(0.03, 0.38)]), rng.choice([2, 2, 3, 3, 4])
    if canvas.above > 0.17 and rng.random() < 0.85:
        heights = rng.choice([[0.1], [0.1, 0.9]])
    else:
        heights, radius = [rng.choice([0.5, rng.uniform(0.1, 0.6)])], min(radius, 3)
    grey, edge = rng.choice([canvas.paper, canvas.paint, rng.randint(30, 230)]), canvas.tone(0.2, 0.8)
    for centre in [canvas.point(side, y) for side in (x, 1 - x) for y in heights]:
        cv2.circle(canvas.pixels, centre, radius, grey, -1)
        cv2.circle(canvas.pixels, centre, radius, edge, 1, cv2.LINE_AA)
