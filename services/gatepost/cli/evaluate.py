import asyncio
from enum import StrEnum, auto
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from gatepost.cli.options import DEFAULT_DATA, Data, Device, needing_train_extra, print_table, site_settings
from gatepost.cli.teach import teach
from gatepost.platform.errors import UserError
from gatepost.platform.progress import track

if TYPE_CHECKING:
    from types import ModuleType

app = typer.Typer(help="Measure the site's models on labelled pictures.")
Dataset = Annotated[Path, typer.Argument(exists=True, file_okay=False, help="Labelled as COCO, YOLO or VOC.")]
Out = Annotated[
    Path | None, typer.Option(metavar="DIR", file_okay=False, help="Draw the charts here. Needs the `train` extra.")
]


class Recogniser(StrEnum):
    DINOV2 = auto()
    ALEXNET = auto()


def _charts(out: Path | None) -> "ModuleType | None":
    """Imported before the work, so that a missing extra wastes none."""
    if out is None:
        return None
    with needing_train_extra():
        from gatepost.training.evaluation import charts
    return charts


def _print_tally(heading: str, tally: dict[str, list[bool]]) -> None:
    rows = [[name, f"{sum(found) / len(found):.3f}", str(len(found))] for name, found in tally.items() if found]
    print()
    print_table([heading, "Found", "Stickers"], rows)


@app.command()
def sticker(
    dataset: Dataset,
    bare: Annotated[
        Path | None, typer.Option(metavar="DIR", exists=True, file_okay=False, help="More frames, with no sticker.")
    ] = None,
    bare_ratio: Annotated[
        float,
        typer.Option(min=0, help="Weigh bare frames as so many to each other one, as the paper has. 0: as they are."),
    ] = 4,
    detector: Annotated[
        list[Path] | None,
        typer.Option(
            metavar="FILE", exists=True, dir_okay=False, help="From `train sticker --out`. Several: an ensemble."
        ),
    ] = None,
    sizes: Annotated[bool, typer.Option("--sizes", help="Also recall against the sticker's size in pixels.")] = False,
    places: Annotated[bool, typer.Option("--places", help="Also recall with stickers moved about the glass.")] = False,
    out: Out = None,
    data: Data = DEFAULT_DATA,
) -> None:
    """Precision, recall and F1 at each stage, at the threshold in use and at the best one."""
    from gatepost.enrolment.folders import pictures_in
    from gatepost.inference.repository import Repository
    from gatepost.training.datasets.labelled import Photo
    from gatepost.training.evaluation import sticker_limits, stickers
    from gatepost.training.sticker.site_frames import has_clear_sticker, sticker_photos
    from gatepost.vision.picture import read_picture
    from gatepost.vision.stickers import SURE_STICKER

    charts, finder = _charts(out), stickers.StickerFinder(Repository.from_settings(site_settings(data)), detector or [])
    labelled = sticker_photos(dataset)
    if not (stickered := [photo for photo in labelled if has_clear_sticker(photo)]):
        raise UserError(f"{dataset} shows no labelled sticker.")
    photos = [
        *stickered,
        *(each for each in labelled if not each.named("sticker")),
        *map(Photo, pictures_in(bare) if bare else ()),
    ]

    async def analyse() -> list[stickers.StickerResult]:
        return [
            stickers.StickerResult(each, await finder.candidates(read_picture(each.path)))
            for each in track(photos, "Looking")
        ]

    frames, rows = asyncio.run(analyse()), []
    curves = {name: stickers.curve_of(frames, stage, bare_ratio) for name, stage in stickers.STAGES.items()}
    for name, curve in curves.items():
        used, best = curve.at(SURE_STICKER if name == stickers.SERVED else 0.5), curve.best
        rows.append([name, *(f"{each:.3f}" for each in (*used, used.f1, best.f1, best.threshold))])
    print(f"{len(stickered)} frames with a clear sticker, {len(photos) - len(stickered)} with none.")
    print_table(["Stage", "Threshold", "Precision", "Recall", "F1", "Best F1", "At"], rows)
    if sizes:
        _print_tally("Width", asyncio.run(sticker_limits.recall_by_size(finder, stickered)))
    if places:
        _print_tally("Place", asyncio.run(sticker_limits.recall_by_place(finder, stickered)))
    if charts and out:
        charts.draw_curves(curves, out / "sticker-curves.png")
        charts.draw_sheet(stickers.worst_mistakes(frames, SURE_STICKER), out / "sticker-mistakes.png")


@app.command()
def vehicle(
    datasets: Annotated[
        list[Path], typer.Argument(exists=True, file_okay=False, help="Labelled as COCO, YOLO or VOC.")
    ],
    empty: Annotated[
        Path | None, typer.Option(metavar="DIR", exists=True, file_okay=False, help="More frames, with no vehicle.")
    ] = None,
    detector: Annotated[
        str | None, typer.Option(metavar="FILE", help="From `train vehicle --out`, or `detr` for DETR-R50.")
    ] = None,
    min_width: Annotated[
        float, typer.Option("--least-width", min=0, max=1, help="Of the frame. Narrower counts neither way.")
    ] = 0.1,
    out: Out = None,
    data: Data = DEFAULT_DATA,
) -> None:
    """Average precision at an IoU of 0.5, for any vehicle and for each class."""
    from gatepost.enrolment.folders import pictures_in
    from gatepost.inference.repository import Repository
    from gatepost.inference.runtime import Model
    from gatepost.training.datasets.label_map import read_vehicles
    from gatepost.training.datasets.labelled import Photo
    from gatepost.training.evaluation import vehicles

    charts = _charts(out)
    photos = [
        *(photo for each in datasets for photo in read_vehicles(each)),
        *map(Photo, pictures_in(empty) if empty else ()),
    ]
    if detector == "detr":
        with needing_train_extra():
            from gatepost.training.datasets.teacher import detr_detector
        detect = detr_detector()
    else:
        detect = vehicles.onnx_detector(
            Path(detector or Repository.from_settings(site_settings(data)).graph(Model.VEHICLE_DETECTOR))
        )
    frames = vehicles.run_detector(detect, photos, min_width)
    curves = vehicles.class_curves(frames)
    print_table(["Class", "Vehicles", "AP50"], vehicles.rows_of(curves))
    if (false_positives := vehicles.false_positives(frames))[1]:
        print("A vehicle was reported in {} of {} frames without one.".format(*false_positives))
    if charts and out:
        charts.draw_curves(vehicles.measurable(curves), out / "vehicle-curves.png")


@app.command()
def mmr(
    folder: Annotated[
        Path | None,
        typer.Argument(
            exists=True, file_okay=False, help="Holds `MAKE/MODEL/*.jpg`. By default, what the site has learned."
        ),
    ] = None,
    recogniser: Annotated[
        Recogniser, typer.Option(help="alexnet is the paper's, trained end to end.")
    ] = Recogniser.DINOV2,
    whole: Annotated[
        tuple[int, int] | None,
        typer.Option(metavar="WIDTH HEIGHT", min=28, max=1036, help="The whole vehicle at this size, not its front."),
    ] = None,
    weights: Annotated[
        Path | None, typer.Option(metavar="FILE", exists=True, help="torchvision's ImageNet checkpoint of AlexNet.")
    ] = None,
    steps: Annotated[int, typer.Option(min=1, help="AlexNet's batches of 32.")] = 2000,
    out: Out = None,
    device: Device = "cpu",
    data: Data = DEFAULT_DATA,
) -> None:
    """Top-1, each model's precision and recall, and the most confused pairs, on a fixed fifth that is held back.

    Changes nothing. AlexNet and --whole need the `train` extra.
    """
    from gatepost.enrolment.mmr.head import mirrored_features
    from gatepost.training.evaluation.make_sets import examples_to_score
    from gatepost.training.evaluation.makes import Report, head_predictions, held_back_fifth
    from gatepost.vision.picture import decode

    charts = _charts(out)
    if whole or recogniser is Recogniser.ALEXNET:
        with needing_train_extra():
            from gatepost.training.baselines.alexnet import alexnet_predictions
            from gatepost.training.mmr.backbone import features_at_any_size
    examples = teach(data, lambda trainer: examples_to_score(trainer, folder, whole))
    held_back = held_back_fifth(names := [example.name for example in examples])
    if recogniser is Recogniser.ALEXNET:
        predictions = alexnet_predictions(
            names, [decode(each.png) for each in examples], held_back, weights, steps, device
        )
    elif whole:
        predictions = head_predictions(names, features_at_any_size(examples, device), held_back)
    else:
        predictions = head_predictions(
            names, teach(data, lambda each: mirrored_features(each.runtime, examples)), held_back
        )
    report = Report(names, held_back, predictions)
    print(f"Top-1: {report.top1:.3f} on {report.held_back} pictures of {len(report.models)} models.\n")
    rows = [
        [
            " ".join(each.name),
            str(each.learned_from),
            str(each.held_back),
            f"{each.precision:.2f}",
            f"{each.recall:.2f}",
        ]
        for each in report.models
    ]
    print_table(["Model", "Learned from", "Held back", "Precision", "Recall"], rows)
    if report.confused:
        print()
        print_table(
            ["Confused", "With", "Times"], [[*map(" ".join, pair), str(count)] for pair, count in report.confused]
        )
    if charts and out:
        figures = {name: [getattr(each, name) for each in report.models] for name in ("precision", "recall")}
        charts.draw_against_samples([each.learned_from for each in report.models], figures, out / "mmr-by-samples.png")
