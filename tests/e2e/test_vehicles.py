"""Training and scoring the vehicle detector."""

import random

import numpy as np
import pytest
import torch
from PIL import Image
from support.clients import Client, new_key
from support.networks import shipped
from support.servers import gatepost, gatepost_server

from gatepost.demo.traffic import drawn_frame
from gatepost.domain.geometry import Box
from gatepost.inference.runtime import Model
from gatepost.platform.errors import UserError
from gatepost.synthesis.cars import BODIES
from gatepost.synthesis.scene import PAINTS, Car, arrival, cut_out, empty_lane
from gatepost.training.datasets.backgrounds import median_backgrounds
from gatepost.training.datasets.label_map import Meaning, read_vehicles
from gatepost.training.datasets.labelled import Label
from gatepost.training.evaluation.vehicles import VehicleResult, class_curves
from gatepost.training.export import export
from gatepost.vision.detections import Detection
from gatepost.vision.labels import VEHICLE_TREE
from gatepost.vision.picture import encoded, read_picture


@pytest.fixture(scope="module")
def scenes():
    rng = random.Random(0)
    return [
        arrival(Car(BODIES[at % 4], PAINTS[at % 7], f"AB{at + 10} CD{at % 9}"), rng, rng.uniform(0.7, 1))
        for at in range(14)
    ]


@pytest.fixture
def dataset(scenes, tmp_path):
    """As Ultralytics and Roboflow write one."""
    for folder in ("images", "labels"):
        (tmp_path / "set" / folder).mkdir(parents=True)
    for at, scene in enumerate(scenes):
        Image.fromarray(scene.pixels).save(tmp_path / f"set/images/{at}.jpg")
        shares = Box(0, 0, 960, 720).shares_of(scene.vehicle)
        (tmp_path / f"set/labels/{at}.txt").write_text(
            f"0 {shares.centre[0]} {shares.centre[1]} {shares.width} {shares.height}"
        )
    (tmp_path / "set/data.yaml").write_text("names: [Sedan]\n")
    return tmp_path / "set"


def test_a_label_is_its_ancestors_is_not_their_siblings_and_says_nothing_of_its_children():
    truck = Meaning(positive="truck").classes
    assert (truck["vehicle"], truck["truck"], truck["car"], truck["van"]) == (True, True, False, False)
    assert "articulated_truck" not in truck
    assert Meaning(positive="vehicle").classes == {"vehicle": True}
    assert Meaning(positive="vehicle", negative=["car"]).classes == {"vehicle": True, "car": False, "van": False}
    assert {"car", "van"}.isdisjoint(Meaning(positive="bus", ignored=["car"]).classes)


def test_a_sets_own_labels_are_mapped_or_named_in_an_error(dataset):
    assert read_vehicles(dataset)[0].vehicles[0].classes["van"] is False
    (dataset / "data.yaml").write_text("names: {0: Milk Float}\n")
    with pytest.raises(UserError, match="milk float"):
        read_vehicles(dataset)
    for meaning, doubtful in (('{ positive = "van" }', [False]), ('"ignore"', [True]), ('"background"', [])):
        (dataset / "labels.toml").write_text(f'"Milk float" = {meaning}')
        assert [each.doubtful for each in read_vehicles(dataset)[0].vehicles] == doubtful
    (dataset / "labels.toml").write_text('"Milk float" = { positive = "tank" }')
    with pytest.raises(UserError, match="the classes are vehicle, car"):
        read_vehicles(dataset)


def test_the_median_of_a_cameras_frames_is_its_empty_lane(tmp_path):
    lane, car = empty_lane(rng := random.Random(0)), cut_out(Car(BODIES[0], PAINTS[0], "AB12"), rng)
    for at in range(9):
        Image.fromarray(drawn_frame(lane, [(car, 0.4, 100 * at - 400)], "day", rng)).save(tmp_path / f"{at}.jpg")
    (background,) = median_backgrounds(tmp_path, tmp_path / "work")
    assert np.abs(read_picture(background.path) - np.asarray(Image.fromarray(lane).resize((640, 480)), int)).mean() < 3


def test_what_a_set_does_not_tell_counts_neither_way():
    boxes = [Box(100 * at, 0, 100 * at + 90, 90) for at in range(3)]
    labels = [
        Label("", box, classes=Meaning(positive=name).classes)
        for box, name in zip(boxes, ("bus", "vehicle", "car"), strict=True)
    ]
    found = [
        Detection(box, score, np.full(len(VEHICLE_TREE), score))
        for box, score in zip(boxes, (0.5, 0.9, 0.7), strict=True)
    ]
    curves = class_curves([VehicleResult(labels, found, 10)])
    assert [(curves[name].total, curves[name].average_precision) for name in ("vehicle", "bus", "car")] == [
        (3, 1),
        (1, 0.5),
        (1, 1),
    ]


def test_a_class_with_too_little_data_falls_back_to_its_parent():
    network = shipped(Model.VEHICLE_DETECTOR)
    assert [name for name, learned in zip(VEHICLE_TREE, network.learned, strict=True) if not learned] == [
        "articulated_truck"
    ]
    assert (
        network(torch.zeros(1, 224, 320, 3, dtype=torch.uint8))[
            ..., 4 + list(VEHICLE_TREE).index("articulated_truck")
        ].max()
        < 1e-6
    )


def test_eval_vehicle_gives_each_class_with_its_count(dataset, frames, tmp_path):
    (tmp_path / "empty").mkdir()
    (tmp_path / "empty/lane.jpg").write_bytes(frames["Nobody"].read_bytes())
    said = gatepost("eval", "vehicle", dataset, "--empty", tmp_path / "empty", "--out", tmp_path, data=tmp_path).stdout
    assert [line.split() for line in said.splitlines()[1:3]] == [["vehicle", "14", "1.000"], ["car", "14", "1.000"]]
    assert (
        "too few: counted as truck" in said
        and "in 0 of 1 frames" in said
        and (tmp_path / "vehicle-curves.png").exists()
    )


@pytest.mark.slow
def test_the_gates_own_passages_teach_a_detector_that_draws_bad_boxes(scenes, tmp_path):
    with (
        gatepost_server("serve", data=tmp_path) as server,
        Client(server.url, new_key("gate", "camera", tmp_path)) as camera,
    ):
        for scene in scenes:
            camera.post(camera.route, content=encoded(scene.pixels, "JPEG")).raise_for_status()
    network = shipped(Model.VEHICLE_DETECTOR)
    for head in network.heads:
        head.bias.data.view(-1, network.columns)[:, 2:4] -= 2.2
    export(network, Model.VEHICLE_DETECTOR, tmp_path / "models/vehicle_detector/2/model.onnx")
    assert "The site now uses" in gatepost("train", "vehicle", "--traffic", "--steps", 20, data=tmp_path).stdout
    assert list(tmp_path.rglob("*.jpg")) == []


def test_a_plain_softmax_ssd_on_resnet50_trains_for_comparison(dataset, tmp_path):
    options = ["--softmax", "--backbone", "resnet50", "--background", dataset / "images", "--steps", 1]
    gatepost("train", "vehicle", dataset, *options, "--out", tmp_path / "plain.onnx", data=tmp_path)
    assert (tmp_path / "plain.onnx").stat().st_size > 45_000_000
    assert (
        "vehicle   "
        in gatepost("eval", "vehicle", dataset, "--detector", tmp_path / "plain.onnx", data=tmp_path).stdout
    )
