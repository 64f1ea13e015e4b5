"""Makes the plates of strangers, which a head must go on reading as they are.

A site's own crops never show the plate that is one character off a regular's. A head that is fitted to them alone
could learn the regulars' texts by heart, and read that stranger as the regular.
"""

import random
from collections import defaultdict
from collections.abc import Iterator, Sequence

import cv2
import numpy as np
from rapidfuzz.distance import Levenshtein

from gatepost.domain.geometry import Box
from gatepost.domain.plate_keys import folded
from gatepost.enrolment.plates.alignment import align
from gatepost.enrolment.plates.views import Viewed, varied, viewed
from gatepost.inference.runtime import Runner
from gatepost.synthesis.camera import as_pixels, degraded
from gatepost.synthesis.lettering import StrokeStyle, stroke_text
from gatepost.vision.labels import ALPHABET
from gatepost.vision.picture import Pixels, resized
from gatepost.vision.plates import FIRST_FRAMINGS
from gatepost.vision.reader_head import CROP_SIZE, IN_CROP

DRAWN = 80
"""How many plates of random texts are drawn, which shows each character about 15 times. Chosen by judgement."""
SPLICED = 200
"""How many of the site's crops get one character replaced at random. Chosen by judgement."""
DRAWN_PER_MISREAD = 6
"""How many times each misread text is drawn. Chosen by judgement."""
SPLICED_PER_MISREAD = 24
"""How many times a misread crop gets the characters that it was misread for. Chosen by judgement."""
MAX_MISREADS = 30
"""The most misread crops that get such strangers of their own. Chosen by judgement."""
MIN_PICTURES = 4
"""With fewer pictures of a character from the site's own plates, drawn ones are added. Chosen by judgement."""
CLEAR = 0.95
"""The probability of its text that the reader must give a crop for it to count as well made. Chosen by judgement."""


def drawn(text: str, rng: random.Random) -> Pixels:
    """A crop of a plain plate with this text."""
    style = StrokeStyle(rng.uniform(0.48, 0.62), rng.uniform(0.11, 0.17), rng.uniform(0.14, 0.28))
    paper, crop = rng.randint(150, 250), np.full(CROP_SIZE[::-1], float(rng.randint(20, 160)))
    crop[_inside(IN_CROP)] = paper
    letters = crop[_inside(IN_CROP.grown(-rng.uniform(0.03, 0.1), -rng.uniform(0.1, 0.2)))]
    letters -= resized(stroke_text(text, style), letters.shape[::-1]) / 255 * paper * rng.uniform(0.6, 0.95)
    return degraded(as_pixels(crop), rng)


def _inside(box: Box) -> tuple[slice, slice]:
    x0, y0, x1, y1 = box.rounded()
    return np.s_[y0:y1, x0:x1]


def _character_boxes(plate: Viewed, text: str) -> list[Box]:
    """Where the reader saw each character of this text in the crop."""
    places, view = align(plate.outputs[0], text).places, IN_CROP.grown(*FIRST_FRAMINGS[0])
    step, rows, boxes = view.width / plate.outputs.shape[1], sorted({row for row, _ in places}), []
    for row, column in places:
        gaps = np.diff([each for its_row, each in places if its_row == row])
        width, height = step * (float(np.median(gaps)) if len(gaps) else 4), IN_CROP.height / len(rows)
        centre = view.x0 + step * (column + 0.5), IN_CROP.y0 + height * (rows.index(row) + 0.5)
        boxes.append(_between_gaps(plate.crop, Box.around(*centre, max(width, 2 * step), height)))
    return boxes


def _between_gaps(crop: Pixels, rough: Box) -> Box:
    """A character's rough box, with each side moved to the plainest column near it."""
    band = crop[_inside(rough.grown(0, -0.2))[0]].astype(float)
    ink = np.abs(band - np.median(band[:, _inside(IN_CROP)[1]])).mean(0)
    distances = np.abs(np.arange(len(ink)) - np.array([[rough.x0], [rough.x1]])) / rough.width
    x0, x1 = np.where(distances < 0.45, ink + ink.std() * distances, np.inf).argmin(1).tolist()
    return rough._replace(x0=x0, x1=x1 + 1)


def _spliced(crop: Pixels, box: Box, character: Pixels) -> Pixels:
    """The crop with another character in this box, in the same light."""
    result = crop.copy()
    patch, plate = result[_inside(box)], crop[_inside(IN_CROP._replace(y0=box.y0, y1=box.y1))]
    levelled = np.interp(character, np.percentile(character, (5, 95)), np.percentile(plate, (5, 95)))
    patch[:] = as_pixels(cv2.resize(levelled, patch.shape[::-1]))
    return result


def _is_clear(plate: Viewed) -> bool:
    return all(align(output, plate.text).probability >= CLEAR for output in plate.outputs)


def _characters(plates: Sequence[Viewed]) -> dict[str, list[Pixels]]:
    """The pictures of each character on those of these plates that are read clearly."""
    found = defaultdict(list)
    for plate in filter(_is_clear, plates):
        for character, box in zip(plate.text, _character_boxes(plate, plate.text), strict=True):
            found[character].append(plate.crop[_inside(box)])
    return found


def _near_misses(
    plate: Viewed, read: str, changes: Sequence[dict[int, str]], characters: dict[str, list[Pixels]], rng: random.Random
) -> Iterator[tuple[str, Pixels]]:
    """The plate as it was read, once for each change of the characters at some positions."""
    boxes = _character_boxes(plate, read)
    for change in changes:
        text, crop = "".join(change.get(at, each) for at, each in enumerate(read)), plate.crop
        if text != plate.text and change and characters.keys() >= set(change.values()):
            for at, character in change.items():
                crop = _spliced(crop, boxes[at], rng.choice(characters[character]))
            yield text, crop


async def strangers_to(runtime: Runner, plates: Sequence[Viewed], rng: random.Random) -> list[Viewed]:
    """Drawn plates, and these plates with a character replaced. Among both are plates that truly say each misread."""
    reads = [(plate, folded(found.text)) for plate in plates if (found := plate.read())]
    misreads = [(plate, read) for plate, read in reads if read != plate.text][:MAX_MISREADS]
    texts = [folded("".join(rng.choices(ALPHABET, k=rng.randint(5, 8)))) for _ in range(DRAWN)]
    texts += [read for _, read in misreads] * DRAWN_PER_MISREAD
    plain = await viewed(runtime, [(text, drawn(text, rng)) for text in texts])
    characters, spliced = _characters(plates), list[tuple[str, Pixels]]()
    for character, pictures in _characters(plain).items():
        own = characters.get(character, [])
        characters[character] = own + pictures[: max(0, MIN_PICTURES - len(own))]
    for plate, read in misreads:
        wrong = {op.src_pos: read[op.src_pos] for op in Levenshtein.editops(read, plate.text) if op.tag != "insert"}
        spliced += _near_misses(plate, read, [wrong] * SPLICED_PER_MISREAD, characters, rng)
    # On a misread plate, the character that misled the reader would stay, and be taught as what it was misread for.
    rightly_read = [(plate, read) for plate, read in reads if read == plate.text]
    for plate, read in rng.choices(rightly_read, k=SPLICED) if rightly_read else ():
        at = rng.randrange(len(read))
        other = rng.choice([each for each in folded(ALPHABET) if each.isdigit() == read[at].isdigit()])
        spliced += _near_misses(plate, read, [{at: other}], characters, rng)
    # A character's features depend on where it falls between the reader's columns, so the views must vary.
    views = [varied(crop, len(FIRST_FRAMINGS), rng) for _, crop in spliced]
    return list(filter(_is_clear, plain + await viewed(runtime, spliced, views)))
