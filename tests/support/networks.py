"""The networks that we train, with their shipped weights."""

from gatepost.inference.repository import SHIPPED
from gatepost.inference.runtime import Model
from gatepost.training.export import load_weights
from gatepost.training.locator.network import PlateLocator
from gatepost.training.reader.network import PlateReader
from gatepost.training.ssd.network import PARTS, VEHICLES, SsdMl
from gatepost.training.sticker.network import StickerYolo
from gatepost.training.verifier.network import StickerVerifier

NETWORKS = {
    Model.VEHICLE_DETECTOR: lambda: SsdMl(VEHICLES, pretrained=False),
    Model.PART_DETECTOR: lambda: SsdMl(PARTS, pretrained=False),
    Model.STICKER_DETECTOR: lambda: StickerYolo(pretrained=False),
    Model.STICKER_VERIFIER: lambda: StickerVerifier(pretrained=False),
    Model.PLATE_LOCATOR: PlateLocator,
    Model.PLATE_READER: PlateReader,
}


def shipped_graph(model):
    (path,) = (SHIPPED / model).glob("*/model.onnx")
    return path


def shipped(model):
    network = NETWORKS[model]()
    assert load_weights(network, shipped_graph(model))
    return network.eval()
