from collections.abc import Iterator
from contextlib import contextmanager
from enum import StrEnum, auto
from pathlib import Path
from typing import Annotated

import typer

from gatepost.cli.options import DEFAULT_DATA, Data, site_settings
from gatepost.cli.teach import teach
from gatepost.errors import UserError

app = typer.Typer(help="Teach a site its own vehicles and stickers, or build the shipped models.")
Device = Annotated[str, typer.Option(help="The torch device, such as cpu or cuda.")]


class Shipped(StrEnum):
    VEHICLE_DETECTOR = auto()
    PART_DETECTOR = auto()
    STICKER_DETECTOR = auto()
    STICKER_VERIFIER = auto()
    PLATE_READER = auto()
    MMR_CLASSIFIER = auto()


@contextmanager
def _needing_torch() -> Iterator[None]:
    try:
        yield
    except ModuleNotFoundError as error:
        raise UserError(f"This needs {error.name}. In Gatepost's checkout, run: pip install '.[train]'") from error


@app.command()
def mmr(
    folder: Annotated[Path, typer.Argument(exists=True, file_okay=False, help="Holds `MAKE/MODEL/*.jpg`.")],
    replace: Annotated[bool, typer.Option("--replace", help="Forget the makes and models taught before.")] = False,
    data: Data = DEFAULT_DATA,
) -> None:
    """Teach makes and models from whole frames or crops, about eight of each. Needs no torch."""
    count = teach(data, lambda teacher: teacher.add_makes_and_models(folder, replace))
    print(f"Learned from {count} pictures.")


@app.command()
def sticker(
    dataset: Annotated[Path, typer.Argument(exists=True, file_okay=False, help="Labelled as COCO, YOLO or VOC.")],
    steps: Annotated[int, typer.Option(min=1, help="Batches of 16 windshields.")] = 800,
    device: Device = "cpu",
    data: Data = DEFAULT_DATA,
) -> None:
    """Fine-tune the sticker detector on the site's own labelled frames. Needs the `train` extra.

    The result becomes the site's version if it does no worse on a fifth of the frames, which are held back.
    """
    with _needing_torch():
        from gatepost.training.sticker.fine_tune import fine_tune
    from gatepost.wiring import repository_of

    result = fine_tune(dataset, repository_of(site_settings(data)), steps, device)
    print(f"Average precision on the frames held back: {result.before:.3f} before, {result.after:.3f} after.")
    if result.adopted:
        print(f"The site now uses {result.adopted}. Restart its gateway, or export the models to Triton again.")
    else:
        print("The site keeps the version that it had.")


@app.command()
def shipped(
    model: Annotated[Shipped, typer.Argument(help="Build sticker_detector before sticker_verifier.")],
    open_data: Annotated[Path, typer.Argument(exists=True, file_okay=False, help="The open sets: docs/models.md.")],
    out: Annotated[Path, typer.Option(metavar="DIR", help="The model repository to write into.")],
    steps: Annotated[int | None, typer.Option(min=1, help="In place of the shipped model's number.")] = None,
    fonts: Annotated[Path, typer.Option(metavar="DIR", help="Fonts for synthetic plates.")] = Path("/usr/share/fonts"),
    device: Device = "cpu",
    data: Data = DEFAULT_DATA,
) -> None:
    """Build one of the shipped models from open data. Needs the `train` extra.

    Checkpoints go to `training` in the site folder, and a run that was stopped resumes from there.
    """
    with _needing_torch():
        from gatepost.training.shipped import build
    from gatepost.inference.runtime import Model

    print(f"Wrote {build(Model(model), open_data, out, site_settings(data).data / 'training', steps, fonts, device)}.")
