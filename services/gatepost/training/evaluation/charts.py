"""Draws an evaluation's charts. It needs matplotlib."""

from collections.abc import Mapping, Sequence
from pathlib import Path

from matplotlib.figure import Figure

from gatepost.training.evaluation.curves import Curve
from gatepost.vision.picture import Pixels


class Charts:
    """Draws charts as PNG files in one folder."""

    def __init__(self, folder: Path) -> None:
        self._folder = folder

    def _save(self, figure: Figure, file: str) -> None:
        self._folder.mkdir(parents=True, exist_ok=True)
        figure.savefig(self._folder / file, dpi=110)

    def draw_curves(self, curves: Mapping[str, Curve], file: str) -> None:
        """Plots precision against recall."""
        axes = (figure := Figure((7, 5), layout="constrained")).subplots()
        for name, curve in curves.items():
            recalls, precisions = [each.recall for each in curve.points], [each.precision for each in curve.points]
            axes.plot(recalls, precisions, label=f"{name}: AP {curve.average_precision:.2f}, {curve.total} to find")
        axes.set(xlabel="Recall", ylabel="Precision", xlim=(0, 1.01), ylim=(0, 1.01))
        axes.grid(alpha=0.3)
        axes.legend(loc="lower left")
        self._save(figure, file)

    def draw_against_samples(self, samples: Sequence[int], figures: Mapping[str, Sequence[float]], file: str) -> None:
        """Plots each model's figures against the number of pictures that it was learned from."""
        axes = (figure := Figure((7, 5), layout="constrained")).subplots()
        for (name, values), marker in zip(figures.items(), "ox", strict=True):
            axes.scatter(samples, values, label=name, marker=marker, alpha=0.6)
        axes.set(xlabel="Pictures learned from", ylabel="Of each model", ylim=(-0.02, 1.02))
        axes.legend(loc="lower right")
        self._save(figure, file)

    def draw_sheet(self, captioned: Sequence[tuple[str, Pixels]], file: str, columns: int = 3) -> None:
        """Lays out captioned pictures in a grid."""
        rows = max(1, -(-len(captioned) // columns))
        figure = Figure((4.2 * columns, 2.1 * rows), layout="constrained")
        for place, (caption, pixels) in enumerate(captioned, 1):
            axes = figure.add_subplot(rows, columns, place)
            axes.imshow(pixels)
            axes.set_title(caption, fontsize=9, parse_math=False)
            axes.set_axis_off()
        self._save(figure, file)
