"""Draws a verdict on its picture."""

from PIL import Image, ImageDraw, ImageFont

from gatepost.domain.geometry import PixelBox
from gatepost.domain.verdict import Outcome, Verdict
from gatepost.vision.picture import Pixels

COLOURS = {Outcome.ALLOW: "#15803d", Outcome.REVIEW: "#b45309", Outcome.DENY: "#b91c1c"}


def drawn(pixels: Pixels, verdict: Verdict) -> Image.Image:
    """The picture with the verdict's boxes and outcome marked on it."""
    image = Image.fromarray(pixels)
    pen, size = ImageDraw.Draw(image), max(12, image.width // 45)
    font, outcome_colour = ImageFont.load_default(size), COLOURS.get(verdict.outcome, "#4b5563")

    def caption(x: int, y: int, text: str, colour: str) -> None:
        pen.rectangle((x, y, x + pen.textlength(text, font) + size / 2, y + 1.3 * size), colour)
        pen.text((x + size / 4, y), text, "white", font)

    def mark(box: PixelBox, text: str, colour: str) -> None:
        pen.rectangle(box, outline=colour, width=max(2, size // 8))
        if text:
            caption(box[0], min(box[3], image.height - round(1.3 * size)), text, colour)

    if vehicle := verdict.vehicle:
        seen = verdict.make_model
        mark(vehicle.box, f"{seen.make} {seen.model}" if seen else vehicle.type, outcome_colour)
    if plate := verdict.plate:
        mark(plate.box, f"{plate.text} {plate.score:.2f}", "#1d4ed8")
    for sticker in verdict.stickers:
        mark(sticker.box, "", "#22d3ee")
    if permit := verdict.permit:
        mark(permit.box, f"{permit.design} {permit.score:.2f}", "#7e22ce")
    caption(0, 0, f"{verdict.outcome.upper()}  {', '.join(verdict.reasons)}", outcome_colour)
    return image
