"""The report of `gatepost eval sticker`."""

import asyncio
from pathlib import Path
from typing import TYPE_CHECKING

from gatepost.enrolment.folders import pictures_in
from gatepost.platform.errors import UserError
from gatepost.platform.progress import track
from gatepost.training.datasets.labelled import Photo
from gatepost.training.evaluation.curves import Curve
from gatepost.training.evaluation.report import Report, Table
from gatepost.training.evaluation.sticker_limits import Tally, recall_by_place, recall_by_size
from gatepost.training.evaluation.stickers import (
    SERVED,
    STAGE_THRESHOLD,
    STAGES,
    StickerFinder,
    StickerResult,
    curve_of,
    worst_mistakes,
)
from gatepost.training.sticker.site_frames import has_clear_sticker, sticker_photos
from gatepost.vision.picture import read_picture
from gatepost.vision.stickers import SURE_STICKER

if TYPE_CHECKING:
    from gatepost.training.evaluation.charts import Charts


def sticker_report(
    finder: StickerFinder,
    dataset: Path,
    *,
    bare: Path | None,
    bare_ratio: float,
    sizes: bool,
    places: bool,
    charts: "Charts | None",
) -> Report:
    """Precision, recall and F1 after each stage and, if asked, recall by a sticker's size and by its place."""
    labelled = sticker_photos(dataset)
    if not (stickered := [photo for photo in labelled if has_clear_sticker(photo)]):
        raise UserError(f"{dataset} shows no labelled sticker.")
    without = [each for each in labelled if not each.named("sticker")]
    without += map(Photo, pictures_in(bare) if bare else ())
    frames = asyncio.run(_results(finder, stickered + without))
    curves = {name: curve_of(frames, stage, bare_ratio) for name, stage in STAGES.items()}
    yield f"{len(stickered)} frames with a clear sticker, {len(without)} with none."
    yield _stage_table(curves)
    if sizes:
        yield from ("", _recall_table("Width", asyncio.run(recall_by_size(finder, stickered))))
    if places:
        yield from ("", _recall_table("Place", asyncio.run(recall_by_place(finder, stickered))))
    if charts:
        charts.draw_curves(curves, "sticker-curves.png")
        charts.draw_sheet(worst_mistakes(frames, SURE_STICKER), "sticker-mistakes.png")


async def _results(finder: StickerFinder, photos: list[Photo]) -> list[StickerResult]:
    return [StickerResult(each, await finder.candidates(read_picture(each.path))) for each in track(photos, "Looking")]


def _stage_table(curves: dict[str, Curve]) -> Table:
    rows = []
    for name, curve in curves.items():
        used, best = curve.at(SURE_STICKER if name == SERVED else STAGE_THRESHOLD), curve.best
        rows.append([name, *(f"{each:.3f}" for each in (*used, used.f1, best.f1, best.threshold))])
    return Table(["Stage", "Threshold", "Precision", "Recall", "F1", "Best F1", "At"], rows)


def _recall_table(heading: str, tally: Tally) -> Table:
    rows = [[name, f"{sum(found) / len(found):.3f}", str(len(found))] for name, found in tally.items() if found]
    return Table([heading, "Found", "Stickers"], rows)
