"""The `gatepost train` commands."""

from enum import StrEnum, auto
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from gatepost.cli.options import DEFAULT_DATA, Data, Device, needing_train_extra, site_settings
from gatepost.cli.teach import teach
from gatepost.platform.errors import UserError

if TYPE_CHECKING:
    from gatepost.training.tuning import Tuning

app = typer.Typer(help="Teach a site its own vehicles, plates and stickers, or build the shipped models.")
Out = Annotated[
    Path | None,
    typer.Option(
        metavar="FILE", dir_okay=False, help="Train afresh into this ONNX file, for `gatepost eval`, and adopt nothing."
    ),
]


class Shipped(StrEnum):
    """The models that `train shipped` builds. It repeats `Model`, so that --help need not import numpy."""

    VEHICLE_DETECTOR = auto()
    PART_DETECTOR = auto()
    STICKER_DETECTOR = auto()
    STICKER_VERIFIER = auto()
    PLATE_LOCATOR = auto()
    PLATE_READER = auto()
    MMR_CLASSIFIER = auto()


class StickerRecipe(StrEnum):
    """The ways in which a sticker detector can be trained."""

    WINDSHIELD = auto()
    WHOLE_FRAME = "whole-frame"
    PAPER = auto()


class Backbone(StrEnum):
    """The backbones that a vehicle detector can have."""

    LIGHT = auto()
    RESNET50 = auto()


def _report(result: "Tuning", model: str) -> None:
    print(f"Average precision on the frames held back: {result.before:.3f} before, {result.after:.3f} after.")
    if result.adopted:
        print(f"The site now uses {result.adopted}. `gatepost models rollback {model}` undoes this.")
    else:
        print("The site keeps the version that it had.")


@app.command()
def mmr(
    folder: Annotated[
        Path | None, typer.Argument(exists=True, file_okay=False, help="Holds `MAKE/MODEL/*.jpg`.", show_default=False)
    ] = None,
    replace: Annotated[bool, typer.Option("--replace", help="Forget the makes and models learned before.")] = False,
    data: Data = DEFAULT_DATA,
) -> None:
    """Teach makes and models from whole frames or crops, about eight of each. Needs no torch.

    Without FOLDER, learn from the gate's own passages now, as a running site does every day.
    """
    if folder:
        print(f"Learned from {teach(data, lambda trainer: trainer.add_makes_and_models(folder, replace))} pictures.")
    elif replace:
        raise UserError("--replace needs a FOLDER to learn from instead.")
    else:
        result = teach(data, lambda trainer: trainer.learn_from_traffic())
        print(result or "Nothing was learned: that takes new passages from two days, one of which is held back.")


@app.command()
def plates(data: Data = DEFAULT_DATA) -> None:
    """Learn to read the site's plates from guards' corrections and admitted traffic. Needs no torch.

    A running site does this every day. The result is used only if it does better on the days held back.
    """
    result = teach(data, lambda trainer: trainer.learn_plates())
    print(result or "Nothing was learned: that takes a plate that was corrected or admitted on two different days.")


@app.command()
def sticker(
    dataset: Annotated[Path, typer.Argument(exists=True, file_okay=False, help="Labelled as COCO, YOLO or VOC.")],
    steps: Annotated[int | None, typer.Option(min=1, help="Batches of 16: 800, or the paper's 100 epochs.")] = None,
    recipe: Annotated[StickerRecipe, typer.Option(help="Any but the first needs --out.")] = StickerRecipe.WINDSHIELD,
    size: Annotated[int, typer.Option(min=64, max=2048, help="A whole frame's side: 416, 832, 1248 or 1664.")] = 1248,
    out: Out = None,
    device: Device = "cpu",
    data: Data = DEFAULT_DATA,
) -> None:
    """Fine-tune the sticker detector on the site's own labelled frames. Needs the `train` extra.

    The result becomes the site's version if it does better on a fifth of the frames, which are held back.
    """
    from gatepost.inference.repository import Repository

    if size % 32:
        raise UserError("--size must be a multiple of 32.")
    if out is None and recipe is not StickerRecipe.WINDSHIELD:
        raise UserError("A gate runs only the windshield recipe. Give --out FILE to train another for comparison.")
    with needing_train_extra():
        from gatepost.training.baselines.parking_sticker import train_as_in_paper
        from gatepost.training.sticker.fine_tune import fine_tune, train_afresh
    from gatepost.training.sticker.recipes import OURS, whole_frame

    repository = Repository.from_settings(site_settings(data))
    if out is None:
        _report(fine_tune(dataset, repository, steps, device), "sticker_detector")
        return
    if recipe is StickerRecipe.PAPER:
        train_as_in_paper(dataset, size, out, repository, steps, device)
    else:
        chosen = whole_frame(size) if recipe is StickerRecipe.WHOLE_FRAME else OURS
        train_afresh(dataset, chosen, out, repository, steps, device)
    print(f"Wrote {out}.")


@app.command()
def vehicle(
    datasets: Annotated[
        list[Path] | None,
        typer.Argument(exists=True, file_okay=False, help="Each labelled as COCO, YOLO or VOC.", show_default=False),
    ] = None,
    traffic: Annotated[bool, typer.Option("--traffic", help="Add the gate's passages that a plate confirms.")] = False,
    background: Annotated[
        list[Path] | None,
        typer.Option(
            metavar="DIR", exists=True, file_okay=False, help="One fixed camera's frames: their median is empty."
        ),
    ] = None,
    backbone: Backbone = Backbone.LIGHT,
    softmax: Annotated[bool, typer.Option("--softmax", help="A plain SSD, for comparison. Needs --out.")] = False,
    steps: Annotated[int, typer.Option(min=1, help="Batches of 16.")] = 1000,
    out: Out = None,
    device: Device = "cpu",
    data: Data = DEFAULT_DATA,
) -> None:
    """Fine-tune the vehicle detector. Needs the `train` extra. A run that was stopped resumes.

    The result becomes the site's version if it does better on a fifth of the pictures, which are held back.
    """
    if softmax and out is None:
        raise UserError("A gate runs only SSD-ML. Give --out FILE to train a plain SSD for comparison.")
    with needing_train_extra():
        from gatepost.training.baselines.softmax_ssd import SoftmaxSsd
        from gatepost.training.ssd.fine_tune import VehicleJob, train_vehicle
        from gatepost.training.ssd.network import SsdMl

    job = VehicleJob(datasets or [], background or [], traffic, backbone.value, SoftmaxSsd if softmax else SsdMl, out)
    if result := train_vehicle(job, site_settings(data), steps, device):
        _report(result, "vehicle_detector")
    else:
        print(f"Wrote {out}.")


@app.command()
def shipped(
    model: Shipped,
    open_data: Annotated[Path, typer.Argument(exists=True, file_okay=False, help="The open sets: docs/models.md.")],
    out: Annotated[Path, typer.Option(metavar="DIR", help="The model repository to write into.")],
    steps: Annotated[int | None, typer.Option(min=1, help="In place of the shipped model's number.")] = None,
    fonts: Annotated[Path, typer.Option(metavar="DIR", help="For synthetic plates and permits.")] = Path(
        "/usr/share/fonts"
    ),
    device: Device = "cpu",
    data: Data = DEFAULT_DATA,
) -> None:
    """Build one of the shipped models from open data. Needs the `train` extra.

    Checkpoints go to `training` in the site folder, and a run that was stopped resumes from there.
    """
    from gatepost.inference.repository import Repository

    with needing_train_extra():
        from gatepost.training.loop import Run
        from gatepost.training.shipped import STEPS, build
    from gatepost.inference.runtime import Model

    settings = site_settings(data)
    run = Run(steps or STEPS[Model(model)], settings.data / "training", device)
    print(f"Wrote {build(Model(model), open_data, out, run, fonts, Repository.from_settings(settings))}.")
