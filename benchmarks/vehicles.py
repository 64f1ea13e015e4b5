"""Vehicle detectors on the open sets' held-back tenth: python benchmarks/vehicles.py OPEN_DATA WORK [ONNX|detr]...

WORK keeps the teacher's boxes, as the `training` folder of `gatepost train shipped` does.
"""

from dataclasses import replace
from pathlib import Path

import typer

from gatepost.cli.options import print_table
from gatepost.training.datasets.labelled import read_labelled
from gatepost.training.datasets.teacher import detr_detector
from gatepost.training.datasets.vehicles import open_photos
from gatepost.training.evaluation.vehicles import class_curves, false_positives, onnx_detector, rows_of, run_detector

BY_PUBLISHERS = ("street_vehicles", "street_vehicles_plates")


def main(open_data: Path, work: Path, detectors: list[str]):
    sets = open_photos(open_data, work)
    del sets["highway"]  # Its held-back frames are seconds from those that were learned.
    photos = [(name, photo) for name, found in sets.items() for photo in found if photo.held_back]
    published = {
        label.box for name in BY_PUBLISHERS for photo in read_labelled(open_data / name) for label in photo.labels
    }
    for detector in detectors:
        detect = detr_detector() if detector == "detr" else onnx_detector(Path(detector))
        frames = list(zip(photos, run_detector(detect, [photo for _, photo in photos]), strict=True))
        # DETR made the other boxes, so they would flatter it. Here they count neither way.
        theirs = [
            replace(frame, labels=[replace(each, doubtful=each.box not in published) for each in frame.labels])
            for (name, _), frame in frames
            if name in BY_PUBLISHERS
        ]
        for title, chosen in (("all labels", [frame for _, frame in frames]), ("publishers' labels", theirs)):
            print_table([f"{detector}, {title}", "Vehicles", "AP50"], rows_of(class_curves(chosen)))
        print(
            "Phantoms: {} of {}\n".format(
                *false_positives([frame for (name, _), frame in frames if name == "empty_roads"])
            )
        )


typer.run(main)
