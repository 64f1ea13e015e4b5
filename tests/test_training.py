import json
import random
import shutil

import numpy as np
import pytest
import torch
from PIL import Image
from servers import gatepost

from gatepost.errors import UserError
from gatepost.geometry import Box
from gatepost.inference.local import open_session
from gatepost.inference.repository import SHIPPED
from gatepost.inference.runtime import Model
from gatepost.simulator.cars import BODIES
from gatepost.simulator.scene import PAINTS, Car, arrival
from gatepost.simulator.stickers import random_artwork
from gatepost.training.data.labelled import Label, read_labelled
from gatepost.training.export import export, load_weights
from gatepost.training.loop import Run, fit
from gatepost.training.reader.network import PlateReader
from gatepost.training.ssd.loss import Thing, Truth, ssd_loss
from gatepost.training.ssd.network import PARTS, VEHICLES, SsdMl
from gatepost.training.ssd.samples import vehicle_classes
from gatepost.training.sticker.network import StickerYolo, region_loss

NETWORKS = {
    Model.VEHICLE_DETECTOR: lambda: SsdMl(VEHICLES, pretrained=False),
    Model.PART_DETECTOR: lambda: SsdMl(PARTS, pretrained=False),
    Model.STICKER_DETECTOR: lambda: StickerYolo(pretrained=False),
    Model.PLATE_READER: PlateReader,
}
LABELS = {
    "labels.json": json.dumps(
        {
            "categories": [{"id": 7, "name": "Sticker"}],
            "images": [{"id": 1, "file_name": "car.jpg"}],
            "annotations": [{"image_id": 1, "category_id": 7, "bbox": [50, 25, 50, 50]}],
        }
    ),
    "car.txt": "0 0.375 0.5 0.25 0.5\n\n",
    "car.xml": "<annotation><object><name>sticker</name><bndbox><xmin>50</xmin><ymin>25</ymin><xmax>100</xmax>"
    "<ymax>75</ymax></bndbox></object></annotation>",
}


def shipped(model):
    network = NETWORKS[model]()
    load_weights(network, SHIPPED / model / "1/model.onnx")
    return network.eval()


@pytest.mark.parametrize("name", LABELS)
def test_coco_yolo_and_voc_read_alike(tmp_path, name):
    Image.new("RGB", (200, 100)).save(tmp_path / "car.jpg")
    (tmp_path / "classes.txt").write_text("sticker\n")
    (tmp_path / name).write_text(LABELS[name])
    assert read_labelled(tmp_path)[0].labels == (Label("sticker", Box(50, 25, 100, 75)),)
    (tmp_path / name).write_text(LABELS[name].replace("5", "x"))
    with pytest.raises(UserError, match="cannot be read"):
        read_labelled(tmp_path)


def test_a_label_says_nothing_of_its_children():
    truck = vehicle_classes("truck")
    assert (truck["vehicle"], truck["truck"], truck["car"], truck["van"]) == (True, True, False, False)
    assert "articulated_truck" not in truck
    assert vehicle_classes("vehicle") == {"vehicle": True}


def test_what_a_set_does_not_label_is_not_background():
    network, image = shipped(Model.PART_DETECTOR), torch.zeros(1, 224, 224, 3, dtype=torch.uint8)
    plate = [Thing(Box(80, 150, 140, 170), {"plate": True})]

    def windshield_gradient(*complete):
        network.zero_grad()
        for head in network.heads:
            head.bias.data.view(-1, network.columns)[:, 4] = 20
        ssd_loss(network, image, [Truth(plate, frozenset(complete))]).backward()
        return sum(head.bias.grad.view(-1, network.columns)[:, 4].abs().sum() for head in network.heads)

    assert windshield_gradient("plate") == 0 < windshield_gradient("plate", "windshield")


def test_the_region_loss_teaches_where_a_sticker_is(tmp_path):
    torch.manual_seed(0)
    network, images = StickerYolo(pretrained=False), torch.zeros(1, 128, 384, 3, dtype=torch.uint8)
    images[0, 40:62, 200:226] = 255
    truth = [[Label("sticker", Box(200, 40, 226, 62))]]
    fit("trial", network, lambda _: region_loss(network, images, truth), Run(60, tmp_path), rate=5e-3)
    best = network.train()(images)[0, 0, :4] * torch.tensor([384, 128] * 2)
    assert Box(*best.tolist()).iou(truth[0][0].box) > 0.6


def test_a_stopped_run_resumes_from_its_checkpoint(tmp_path):
    batches = []

    def train(steps):
        network = torch.nn.Linear(1, 1)
        fit(
            "trial",
            network,
            lambda rng: batches.append(rng.random()) or network.weight.sum(),
            Run(steps, tmp_path),
            0.1,
        )

    train(3)
    train(5)
    assert len(batches) == len(set(batches)) == 5


@pytest.mark.parametrize("model", NETWORKS)
def test_the_shipped_graph_is_what_the_training_code_exports(model, tmp_path):
    network, path = shipped(model), tmp_path / model / "1/model.onnx"
    export(network, model, path)
    assert (tmp_path / model / "config.pbtxt").read_text() == (SHIPPED / model / "config.pbtxt").read_text()
    session = open_session(SHIPPED / model / "1/model.onnx")
    images = np.random.default_rng(0).integers(0, 255, (3, *session.get_inputs()[0].shape[1:]), np.uint8)
    expected = network(torch.from_numpy(images)).detach()[:, :1].numpy()
    for each in (session, open_session(path)):
        assert each.run(None, {"images": images})[0][:, :1] == pytest.approx(expected, abs=2e-3)


def test_train_sticker_makes_a_better_version_the_sites_own(tmp_path, frames):
    dataset, site, rng = tmp_path / "labelled", tmp_path / "site", random.Random(0)
    dataset.mkdir()
    for number in range(15):
        scene = arrival(Car(rng.choice(BODIES), rng.choice(PAINTS), "AB12 CDE", [random_artwork(rng)]), rng)
        Image.fromarray(scene.pixels).save(dataset / f"{number}.jpg")
        (x, y), box = scene.stickers[0].centre, scene.stickers[0]
        (dataset / f"{number}.txt").write_text(f"0 {x / 960} {y / 720} {box.width / 960} {box.height / 720}")
    # The site starts with a detector that has forgotten how to find a sticker.
    network = shipped(Model.STICKER_DETECTOR)
    network.region.bias.data[4::5] -= 6
    network.region.weight.data[4::5] *= 0.3
    export(network, Model.STICKER_DETECTOR, site / "models/sticker_detector/2/model.onnx")
    said = gatepost("train", "sticker", dataset, "--steps", 20, data=site).stdout
    assert "The site now uses" in said
    gatepost("models", "export", tmp_path / "exported", data=site)
    assert [path.name for path in (tmp_path / "exported/sticker_detector").glob("[0-9]")] == ["3"]
    shutil.rmtree(site / "models")
    assert json.loads(gatepost("check", "--json", frames["A resident"], data=site).stdout)["stickers"]


def test_the_verifier_is_built_by_its_command_without_the_hubs_weights_in_it(shared, tmp_path):
    out = tmp_path / "out"
    shutil.copytree(SHIPPED / "sticker_detector", out / "sticker_detector")
    gatepost("train", "shipped", "sticker_verifier", shared / "data/open", "--out", out, "--steps", 60, data=tmp_path)
    assert (out / "sticker_verifier/1/model.onnx").stat().st_size < 200_000
    assert (out / "sticker_verifier/config.pbtxt").read_text() == (
        SHIPPED / "sticker_verifier/config.pbtxt"
    ).read_text()
