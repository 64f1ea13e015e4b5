"""The `gatepost eval` commands."""

from enum import StrEnum, auto
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from gatepost.cli.options import DEFAULT_DATA, Data, Device, needing_train_extra, print_table, site_settings

if TYPE_CHECKING:
    from gatepost.training.evaluation.charts import Charts
    from gatepost.training.evaluation.report import Report

app = typer.Typer(help="Measure the site's models on labelled pictures.")
Dataset = Annotated[Path, typer.Argument(exists=True, file_okay=False, help="Labelled as COCO, YOLO or VOC.")]
Out = Annotated[
    Path | None, typer.Option(metavar="DIR", file_okay=False, help="Draw the charts here. Needs the `train` extra.")
]


class Recogniser(StrEnum):
    """The make-and-model recognisers that can be scored."""

    DINOV2 = auto()
    ALEXNET = auto()


def _charts(out: Path | None) -> "Charts | None":
    """The charts for --out. They are imported before the work, so that a missing extra wastes none."""
    if out is None:
        return None
    with needing_train_extra():
        from gatepost.training.evaluation.charts import Charts
    return Charts(out)


def _print(report: "Report") -> None:
    with needing_train_extra():
        for part in report:
            if isinstance(part, str):
                print(part)
            else:
                print_table(*part)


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
    from gatepost.inference.repository import Repository
    from gatepost.training.evaluation.sticker_report import sticker_report
    from gatepost.training.evaluation.stickers import StickerFinder

    charts, finder = _charts(out), StickerFinder(Repository.from_settings(site_settings(data)), detector or [])
    _print(sticker_report(finder, dataset, bare=bare, bare_ratio=bare_ratio, sizes=sizes, places=places, charts=charts))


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
    from gatepost.inference.repository import Repository
    from gatepost.training.evaluation.vehicle_report import vehicle_report

    charts, repository = _charts(out), Repository.from_settings(site_settings(data))
    _print(vehicle_report(repository, datasets, empty=empty, detector=detector, min_width=min_width, charts=charts))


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
    from gatepost.training.evaluation.make_report import alexnet_recogniser, dinov2_recogniser, make_report

    charts, settings = _charts(out), site_settings(data)
    with needing_train_extra():
        if recogniser is Recogniser.ALEXNET:
            recognise = alexnet_recogniser(weights, steps, device)
        else:
            recognise = dinov2_recogniser(settings, whole is not None, device)
    _print(make_report(settings, recognise, folder, whole=whole, charts=charts))
