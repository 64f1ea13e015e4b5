"""The report of `gatepost eval vehicle`."""

from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING

from gatepost.enrolment.folders import pictures_in
from gatepost.inference.repository import Repository
from gatepost.inference.runtime import Model
from gatepost.training.datasets.label_map import read_vehicles
from gatepost.training.datasets.labelled import Photo
from gatepost.training.evaluation.report import Report, Table
from gatepost.training.evaluation.vehicles import (
    Detector,
    class_curves,
    false_positives,
    measurable,
    onnx_detector,
    rows_of,
    run_detector,
)

if TYPE_CHECKING:
    from gatepost.training.evaluation.charts import Charts


def vehicle_report(
    repository: Repository,
    datasets: Sequence[Path],
    *,
    empty: Path | None,
    detector: str | None,
    min_width: float,
    charts: "Charts | None",
) -> Report:
    """Average precision for each class, and how often a vehicle is reported in frames without one."""
    photos = [photo for each in datasets for photo in read_vehicles(each)]
    photos += map(Photo, pictures_in(empty) if empty else ())
    frames = run_detector(_detector(detector, repository), photos, min_width)
    curves = class_curves(frames)
    yield Table(["Class", "Vehicles", "AP50"], rows_of(curves))
    reported, empty_frames = false_positives(frames)
    if empty_frames:
        yield f"A vehicle was reported in {reported} of {empty_frames} frames without one."
    if charts:
        charts.draw_curves(measurable(curves), "vehicle-curves.png")


def _detector(name: str | None, repository: Repository) -> Detector:
    """DETR-R50 for `detr`, the ONNX file of any other name, or else the site's own detector."""
    if name == "detr":
        from gatepost.training.datasets.teacher import detr_detector  # Only this one needs torch.

        return detr_detector()
    return onnx_detector(Path(name or repository.graph(Model.VEHICLE_DETECTOR)))
