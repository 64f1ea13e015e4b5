"""Trains a sticker detector on a site's frames."""

import random
from pathlib import Path

from gatepost.inference.local import open_session
from gatepost.inference.repository import Repository
from gatepost.inference.runtime import INPUT, Model
from gatepost.platform.errors import UserError
from gatepost.training.datasets.labelled import Photo
from gatepost.training.evaluation.curves import Curve, Prediction
from gatepost.training.sticker.network import StickerYolo
from gatepost.training.sticker.recipes import Recipe
from gatepost.training.sticker.samples import StickerSamples
from gatepost.training.sticker.site_frames import has_clear_sticker, sticker_photos, with_vehicles
from gatepost.training.sticker.train import train_sticker
from gatepost.training.sticker.windshields import WindshieldCrop, windshields_in
from gatepost.training.tuning import Tuning, adopt_if_better, load_newest, resumable_run, write_for_comparison
from gatepost.vision.detections import nms
from gatepost.vision.views import WINDSHIELD

MIN_WINDSHIELDS = 10
"""The fewest windshields with a labelled sticker that are trained on. Chosen by judgement."""
STEPS = 800
"""The default number of batches. Chosen by judgement."""
MODEL = Model.STICKER_DETECTOR


def _enough(count: int, dataset: Path) -> None:
    if count < MIN_WINDSHIELDS:
        raise UserError(f"{dataset} shows {count} windshields with a labelled sticker; {MIN_WINDSHIELDS} are needed.")


def training_frames(dataset: Path, repository: Repository) -> list[Photo]:
    """The set's frames that show a vehicle. Raises UserError if too few of them have a clear sticker."""
    photos = with_vehicles(sticker_photos(dataset), repository)
    _enough(sum(map(has_clear_sticker, photos)), dataset)
    return photos


def fine_tune(dataset: Path, repository: Repository, steps: int | None, device: str) -> Tuning:
    """Fine-tunes the site's detector, and adopts the result if it is better on a fifth that is held back."""
    photos = [photo for photo in with_vehicles(sticker_photos(dataset), repository) if photo.named("windshield")]
    _enough(sum(map(has_clear_sticker, photos)), dataset)
    random.Random(0).shuffle(photos)
    photos.sort(key=has_clear_sticker, reverse=True)  # So that every fifth takes its share of them.
    held_back, learned = windshields_in(photos[::5]), windshields_in(each for at, each in enumerate(photos) if at % 5)
    network, run = StickerYolo(pretrained=False), resumable_run(repository, MODEL, steps or STEPS, device, photos)
    load_newest(network, repository, MODEL)
    train_sticker(network, StickerSamples(learned, [each.bare for each in learned]), run, rate=4e-4)
    return adopt_if_better(network, MODEL, repository, run, lambda path: average_precision(path, held_back))


def train_afresh(
    dataset: Path, recipe: Recipe, out: Path, repository: Repository, steps: int | None, device: str
) -> None:
    """Trains our detector from ImageNet into a file, for `gatepost eval sticker`. The site's own stays as it is."""
    photos = training_frames(dataset, repository)
    shields = windshields_in(photos, recipe.whole_frame)
    samples = StickerSamples(shields, [each.bare for each in shields], recipe)
    run = resumable_run(repository, MODEL, steps or STEPS, device, (photos, recipe))
    write_for_comparison(train_sticker(StickerYolo(recipe), samples, run), MODEL, run, out, recipe.size)


def average_precision(detector: Path, shields: list[WindshieldCrop]) -> float:
    """A detector's average precision, on each windshield as it is and with its stickers painted out.

    Doubtful stickers count neither way.
    """
    session, predictions, total = open_session(detector), [], 0
    for shield in shields:
        doubtful = [each.box for each in shield.stickers if each.doubtful]
        for pixels, stickers in ((shield.pixels, shield.stickers), (shield.bare, [])):
            rows = session.run(None, {INPUT: WINDSHIELD.cut(pixels, shield.box)[None]})[0][0]
            unfound = [each.box for each in stickers if not each.doubtful]
            total += len(unfound)
            for found in nms(rows, WINDSHIELD.window(shield.box), 0, 0.01, overlap=0.2):
                if hit := next((box for box in unfound if box.contains_centre(found.box)), None):
                    unfound.remove(hit)
                if hit or not any(box.contains_centre(found.box) for box in doubtful):
                    predictions.append(Prediction(found.score, bool(hit)))
    return Curve(predictions, total).average_precision
