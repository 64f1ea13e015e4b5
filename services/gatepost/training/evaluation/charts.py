"""An evaluation's pictures."""

from collections.abc import Mapping, Sequence
from pathlib import Path

from matplotlib.figure import Figure

from gatepost.training.evaluation.curves import Curve
from gatepost.vision.picture import Pixels


def _save(figure: Figure, path: Path) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    figure.savefig(path, dpi=110)


def draw_curves(curves: Mapping[str, Curve], path: Path) -> None:
    axes = (figure := Figure((7, 5), layout="constrained")).subplots()
    for name, curve in curves.items():
        recalls, precisions = [each.recall for each in curve.points], [each.precision for each in curve.points]
        axes.plot(recalls, precisions, label=f"{name}: AP {curve.average_precision:.2f}, {curve.total} to find")
    axes.set(xlabel="Recall", ylabel="Precision", xlim=(0, 1.01), ylim=(0, 1.01))
    axes.grid(alpha=0.3)
    axes.legend(loc="lower left")
    _save(figure, path)


def draw_against_samples(samples: Sequence[int], figures: Mapping[str, Sequence[float]], path: Path) -> None:
    axes = (figure := Figure((7, 5), layout="constrained")).subplots()
    for (name, values), marker in zip(figures.items(), "ox", strict=True):
        axes.scatter(samples, values, label=name, marker=marker, alpha=0.6)
    axes.set(xlabel="Pictures learned from", ylabel="Of each model", ylim=(-0.02, 1.02))
    axes.legend(loc="lower right")
    _save(figure, path)


def draw_sheet(captioned: Sequence[tuple[str, Pixels]], path: Path, columns: int = 3) -> None:
    rows = max(1, -(-len(captioned) // columns))
    figure = Figure((4.2 * columns, 2.1 * rows), layout="constrained")
    for place, (caption, pixels) in enumerate(captioned, 1):
        axes = figure.add_subplot(rows, columns, place)
        axes.imshow(pixels)
        axes.set_title(caption, fontsize=9, parse_math=False)
        axes.set_axis_off()
    _save(figure, path)
