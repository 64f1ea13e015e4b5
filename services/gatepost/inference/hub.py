"""Weights that others trained come from the model hub. Our graphs point into the hub's own file."""

import hashlib
import shutil
import tempfile
from dataclasses import dataclass
from pathlib import Path

from gatepost.errors import UserError
from gatepost.inference.runtime import Model
from gatepost.progress import console

WEIGHTS_FILE = "model.safetensors"


@dataclass(frozen=True)
class HubWeights:
    repository: str
    sha256: str


HUB_WEIGHTS = {
    Model.STICKER_VERIFIER: HubWeights(
        "timm/resnet50.a1_in1k", "773525d5821de224f8f30c33377b7a795d7863e08522698200d3217d3f2a41bb"
    ),
    Model.MMR_CLASSIFIER: HubWeights(
        "facebook/dinov2-small", "ae1e99fcefd534ed978cdeb8326f08030c96e28b7a81ffcbc98a857c84d14be1"
    ),
}


def digest(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def download(weights: HubWeights) -> Path:
    from huggingface_hub import hf_hub_download

    try:
        path = Path(hf_hub_download(weights.repository, WEIGHTS_FILE))
    except Exception as error:  # The hub's client passes on its transport's errors too.
        raise UserError(
            f"{weights.repository} could not be fetched: {error}\nFor a site that is offline, run "
            "`gatepost models export DIR` on another machine and set GATEPOST_MODEL_DIR to a copy of DIR."
        ) from error
    if digest(path) != weights.sha256:
        raise UserError(f"{path} does not match its checksum. Delete it and try again.")
    return path


def completed(graph: Path, weights: HubWeights, cache: Path) -> Path:
    """A copy of the graph with its weights beside it."""
    folder = cache / digest(graph)[:16] / graph.parent.name
    if not folder.exists():
        console.print(f"First use: fetching {weights.repository} from the model hub")
        source = download(weights)
        folder.parent.mkdir(parents=True, exist_ok=True)
        with tempfile.TemporaryDirectory(dir=cache) as scratch:
            staged = Path(scratch) / folder.name
            staged.mkdir()
            shutil.copyfile(source, staged / WEIGHTS_FILE)
            shutil.copyfile(graph, staged / graph.name)
            try:
                staged.rename(folder)
            except OSError:
                if not folder.exists():  # Otherwise another process has just done the same.
                    raise
    return folder / graph.name
