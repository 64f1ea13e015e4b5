import json

import numpy as np
import pytest
import torch
from PIL import Image
from support.networks import NETWORKS, shipped, shipped_graph

from gatepost.domain.geometry import Box
from gatepost.inference.local import open_session
from gatepost.inference.repository import SHIPPED
from gatepost.inference.runtime import Model
from gatepost.platform.errors import UserError
from gatepost.training.datasets.labelled import Label, read_labelled
from gatepost.training.export import export
from gatepost.training.loop import Run, fit
from gatepost.training.ssd.loss import Truth, ssd_loss
from gatepost.training.sticker.network import StickerYolo, region_loss
from gatepost.vision.views import VIEWS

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


@pytest.mark.parametrize("name", LABELS)
def test_coco_yolo_and_voc_read_alike(tmp_path, name):
    Image.new("RGB", (200, 100)).save(tmp_path / "car.jpg")
    (tmp_path / "classes.txt").write_text("sticker\n")
    (tmp_path / name).write_text(LABELS[name])
    assert read_labelled(tmp_path)[0].labels == (Label("sticker", Box(50, 25, 100, 75)),)
    (tmp_path / name).write_text(LABELS[name].replace("5", "x"))
    with pytest.raises(UserError, match="cannot be read"):
        read_labelled(tmp_path)


def test_a_yolo_outline_gives_its_box(tmp_path):
    Image.new("RGB", (200, 100)).save(tmp_path / "car.jpg")
    (tmp_path / "car.txt").write_text("0 0.25 0.25 0.5 0.5 0.25 0.75\n")
    assert read_labelled(tmp_path)[0].labels == (Label("0", Box(50, 25, 100, 75), outline=(50, 25, 100, 50, 50, 75)),)


def test_what_a_set_does_not_label_is_not_background():
    network, image = shipped(Model.PART_DETECTOR), torch.zeros(1, 224, 224, 3, dtype=torch.uint8)
    plate = [Label("plate", Box(80, 150, 140, 170), classes={"plate": True})]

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
    session = open_session(shipped_graph(model))
    images = np.random.default_rng(0).integers(0, 255, (3, *VIEWS[model].shape), np.uint8)
    expected = network(torch.from_numpy(images)).detach()[:, :1].numpy()
    for each in (session, open_session(path)):
        assert each.run(None, {"images": images})[0][:, :1] == pytest.approx(expected, abs=2e-3)
