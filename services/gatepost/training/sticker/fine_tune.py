"""Fine-tunes the sticker detector on a site's frames, and adopts it only if it is no worse."""

import asyncio
import random
import tempfile
from dataclasses import dataclass, replace
from pathlib import Path

from gatepost.errors import UserError
from gatepost.inference.local import LocalRuntime, open_session
from gatepost.inference.repository import GRAPH_FILE, Repository
from gatepost.inference.runtime import INPUT, Model
from gatepost.progress import track
from gatepost.training.data.labelled import Label, Photo, read_labelled
from gatepost.training.export import export, load_weights
from gatepost.training.loop import Run
from gatepost.training.sticker.network import StickerYolo
from gatepost.training.sticker.samples import StickerSamples, Windshield, windshields_in
from gatepost.training.sticker.train import train_sticker
from gatepost.vision.detections import suppressed
from gatepost.vision.parts import find_parts
from gatepost.vision.picture import read_picture
from gatepost.vision.vehicles import find_vehicles
from gatepost.vision.views import WINDSHIELD

LEAST_WINDSHIELDS = 10
NOT_STICKERS = {"windshield", "windscreen", "plate", "vehicle", "car"}


@dataclass(frozen=True)
class FineTuning:
    before: float
    after: float
    adopted: Path | None


def fine_tune(dataset: Path, repository: Repository, steps: int, device: str) -> FineTuning:
    shields = windshields_in(asyncio.run(_with_windshields(read_labelled(dataset), repository)))
    random.Random(0).shuffle(shields)
    shields.sort(key=_has_sticker, reverse=True)  # So that every fifth takes its share of them.
    if (count := sum(map(_has_sticker, shields))) < LEAST_WINDSHIELDS:
        raise UserError(f"{dataset} shows {count} windshields with a labelled sticker; {LEAST_WINDSHIELDS} are needed.")
    held_back, learned = shields[::5], [each for at, each in enumerate(shields) if at % 5]
    current, network = repository.graph(Model.STICKER_DETECTOR), StickerYolo(pretrained=False)
    load_weights(network, current)
    with tempfile.TemporaryDirectory(dir=repository.site.parent) as scratch:
        samples = StickerSamples(learned, [each.bare for each in learned])
        train_sticker(network, samples, Run(steps, Path(scratch), device), rate=4e-4)
        trial = Path(scratch) / "version" / GRAPH_FILE
        export(network, Model.STICKER_DETECTOR, trial)
        before, after = (average_precision(path, held_back) for path in (current, trial))
        if after < before:
            return FineTuning(before, after, None)
        adopted = repository.next_site_version(Model.STICKER_DETECTOR)
        adopted.parent.mkdir(parents=True, exist_ok=True)
        return FineTuning(before, after, trial.replace(adopted))


def _has_sticker(shield: Windshield) -> bool:
    return any(not sticker.doubtful for sticker in shield.stickers)


async def _with_windshields(photos: list[Photo], repository: Repository) -> list[Photo]:
    """A site labels stickers, under any name. Where it has not labelled the windshield, the part detector finds it."""
    runtime = LocalRuntime(
        {model: repository.runnable(model) for model in (Model.VEHICLE_DETECTOR, Model.PART_DETECTOR)}
    )
    completed = []
    for photo in track(photos, "Finding windshields"):
        glass = [replace(label, name="windshield") for label in photo.named("windshield", "windscreen")]
        if not glass and (vehicles := await find_vehicles(runtime, pixels := read_picture(photo.path))):
            box = (await find_parts(runtime, pixels, vehicles[0].box)).windshield
            glass = [Label("windshield", box)] if box else []
        stickers = [replace(label, name="sticker") for label in photo.labels if label.name not in NOT_STICKERS]
        completed.append(replace(photo, labels=(*glass, *stickers)))
    return completed


def average_precision(detector: Path, shields: list[Windshield]) -> float:
    """A hit has its centre in a labelled sticker. Doubtful stickers count neither way."""
    session, guesses, total = open_session(detector), [], 0
    for shield in shields:
        rows = session.run(None, {INPUT: WINDSHIELD.cut(shield.pixels, shield.box)[None]})[0][0]
        unfound = [each.box for each in shield.stickers if not each.doubtful]
        total += len(unfound)
        for found in suppressed(rows, WINDSHIELD.window(shield.box), 0, 0.01, overlap=0.2):
            if hit := next((box for box in unfound if box.holds(found.box)), None):
                unfound.remove(hit)
            if hit or not any(each.doubtful and each.box.holds(found.box) for each in shield.stickers):
                guesses.append((found.score, bool(hit)))
    ranks = [rank for rank, (_, hit) in enumerate(sorted(guesses, reverse=True), 1) if hit]
    return sum(hits / rank for hits, rank in enumerate(ranks, 1)) / total
