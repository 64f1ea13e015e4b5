"""Drawn cars, seen from the front. The makes are made up."""

from dataclasses import dataclass

from PIL import Image, ImageDraw

from gatepost.domain.geometry import Box
from gatepost.synthesis.lettering import StrokeStyle
from gatepost.synthesis.stickers import BLACK, Colour, write

Points = list[tuple[float, float]]
CANVAS = Box(0, 0, 1000, 860)
PLATE = Box(355, 628, 645, 696)
_TRIM = (24, 25, 28)
_CHROME = (205, 210, 216)


@dataclass(frozen=True)
class Body:
    """The shape of a made-up model of car. Its outlines are the left half, in pixels of CANVAS."""

    make: str
    model: str
    roof: int
    roof_corner: int
    lamp: Points
    grille: Points
    bars: str
    intake: Points

    @property
    def glass(self) -> Points:
        return _mirrored([(self.roof_corner + 22, self.roof + 30), (160, 290)])


def _oval(x: float, y: float, radius: float) -> Points:
    return [(x + radius * across, y + radius * down) for across, down in ((-1, -1), (1, -1), (1, 1), (-1, 1))]


BODIES = [
    Body(
        "Norvik",
        "Hatch",
        70,
        240,
        [(85, 420), (235, 455), (290, 530), (90, 505)],
        [(310, 490), (335, 535)],
        "none",
        [(250, 590), (200, 740)],
    ),
    Body(
        "Calder",
        "Saloon",
        85,
        250,
        [(80, 465), (300, 480), (310, 530), (85, 530)],
        [(345, 455), (325, 520), (360, 610)],
        "across",
        [(110, 710), (140, 750)],
    ),
    Body(
        "Tessara",
        "Ranger",
        15,
        190,
        [(85, 425), (230, 425), (230, 550), (85, 550)],
        [(255, 415), (255, 590)],
        "upright",
        [(300, 715), (270, 770)],
    ),
    Body(
        "Ambry",
        "Mini",
        50,
        215,
        _oval(175, 470, 72),
        [(380, 500), (290, 560), (310, 610)],
        "mesh",
        [(380, 715), (390, 745)],
    ),
]


def _mirrored(half: Points) -> Points:
    return half + _flipped(half)[::-1]


def _flipped(points: Points) -> Points:
    return [(CANVAS.x1 - x, y) for x, y in points]


def _smooth(points: Points, cut: float = 0.18) -> Points:
    for share in (cut, 0.25, 0.25):
        points = [
            (x + (next_x - x) * along, y + (next_y - y) * along)
            for (x, y), (next_x, next_y) in zip(points, points[1:] + points[:1], strict=True)
            for along in (share, 1 - share)
        ]
    return points


def _lit(colour: Colour, light: float) -> Colour:
    red, green, blue = (round(each * light if light < 1 else each + (255 - each) * (light - 1)) for each in colour)
    return red, green, blue


def _shade(image: Image.Image, outline: Points, top: Colour, bottom: Colour) -> None:
    mask = Image.new("L", image.size)
    ImageDraw.Draw(mask).polygon(outline, 255)
    area = mask.getbbox() or (0, 0, 1, 1)
    mask = mask.crop(area)
    ramp = Image.linear_gradient("L").resize(mask.size)
    image.paste(
        Image.composite(Image.new("RGB", mask.size, bottom), Image.new("RGB", mask.size, top), ramp), area, mask
    )


def draw_car(body: Body, paint: Colour, plate: str) -> Image.Image:
    """The car's front as an RGBA image that fills CANVAS."""
    image = Image.new("RGBA", CANVAS.rounded()[2:], (*_TRIM, 0))
    pen = ImageDraw.Draw(image)
    for side in (list, _flipped):
        pen.polygon(_smooth(side([(65, 640), (200, 640), (200, 858), (65, 858)]), 0.1), (16, 16, 18))
        pen.line(side([(70, 285), (140, 305)]), _TRIM, 18)
        _shade(image, _smooth(side([(2, 240), (95, 232), (105, 295), (5, 295)])), _lit(paint, 1.2), _lit(paint, 0.6))
    pen.rectangle((150, 700, 850, 800), (10, 10, 12))
    cabin = _mirrored([(body.roof_corner, body.roof), (105, 340)])
    _shade(image, _smooth(cabin, 0.08), _lit(paint, 1.35), _lit(paint, 0.85))
    nose = _mirrored([(125, 295), (52, 420), (45, 640), (62, 775), (300, 785)])
    _shade(image, _smooth(nose), _lit(paint, 1.1), _lit(paint, 0.55))
    _shade(image, _smooth(_mirrored([(155, 305), (120, 410), (330, 455)])), _lit(paint, 1.4), _lit(paint, 1.05))
    _draw_cabin(image, body)
    for side in (list, _flipped):
        pen.line(side([(270, 315), (345, 440)]), _lit(paint, 0.9), 4)
        pen.line(side([(55, 575), (240, 600), (500, 606)]), _lit(paint, 0.5), 4, "curve")
        lamp = side(body.lamp)
        _shade(image, _smooth(lamp, 0.22), (245, 248, 252), (130, 140, 155))
        pen.polygon(_smooth(lamp, 0.22), outline=_TRIM, width=6)
        middle = sum(x for x, _ in lamp) / len(lamp), sum(y for _, y in lamp) / len(lamp)
        pen.circle(middle, 23, (255, 253, 235), (90, 98, 110), 5)
        pen.circle(side([(125, 665)])[0], 20, (215, 220, 225), _TRIM, 7)
    _draw_grille(image, body.intake, "fine")
    _draw_grille(image, body.grille, body.bars)
    pen.circle((500, body.grille[0][1] + 24), 20, (60, 70, 90), _CHROME, 6)
    pen.rounded_rectangle(PLATE, 7, (244, 244, 238), _TRIM, 3)
    lettering = Box.around(*PLATE.centre, min(PLATE.width - 28, 34 * len(plate)), PLATE.height - 20)
    write(image, plate, lettering, BLACK, StrokeStyle())
    return image


def _draw_cabin(image: Image.Image, body: Body) -> None:
    pen, glass = ImageDraw.Draw(image), _smooth(body.glass, 0.06)
    _shade(image, glass, (118, 142, 160), (42, 54, 64))
    for x in (355, 645):
        pen.rounded_rectangle((x - 78, 222, x + 78, 288), 28, (40, 48, 56))
        pen.rounded_rectangle((x - 40, 162, x + 40, 218), 18, (50, 60, 70))
    pen.arc((280, 245, 430, 345), 190, 350, _TRIM, 11)
    pen.rounded_rectangle((460, body.roof + 52, 540, body.roof + 76), 9, (45, 52, 60))
    pen.polygon(glass, outline=_TRIM, width=9)
    for x in (250, 520):
        pen.line((x, 292, x + 215, 276), (12, 12, 14), 7)


def _draw_grille(image: Image.Image, half: Points, bars: str) -> None:
    outline = _smooth(_mirrored(half), 0.08)
    pattern, mask = Image.new("RGB", image.size, _TRIM), Image.new("L", image.size)
    pen = ImageDraw.Draw(pattern)
    for at in range(0, 1000, 50 if bars == "upright" else 22):
        if bars in {"across", "fine", "mesh"}:
            pen.line((0, at, 1000, at), _CHROME if bars == "across" else (70, 72, 78), 7 if bars == "across" else 4)
        if bars in {"upright", "mesh"}:
            pen.line((at, 0, at, 1000), _CHROME if bars == "upright" else (70, 72, 78), 18 if bars == "upright" else 4)
    ImageDraw.Draw(mask).polygon(outline, 255)
    image.paste(pattern, (0, 0), mask)
    if bars not in {"fine", "none"}:
        ImageDraw.Draw(image).polygon(outline, outline=_CHROME, width=7)
