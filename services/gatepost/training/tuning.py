"""Fine-tuning for a site: a new version is adopted only if it is better on frames that were held back."""

import hashlib
import shutil
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

from torch import nn

from gatepost.inference.hub import GRAPH_FILE
from gatepost.inference.repository import Repository
from gatepost.inference.runtime import Model
from gatepost.training.export import export, load_weights
from gatepost.training.loop import Run
from gatepost.vision.picture import Size


@dataclass(frozen=True)
class Tuning:
    before: float
    after: float
    adopted: Path | None


def load_newest(network: nn.Module, repository: Repository, model: Model) -> bool:
    """The newest version of this architecture, if there is one."""
    return any(load_weights(network, path) for path in repository.graphs(model))


def resumable_run(repository: Repository, model: Model, steps: int, device: str, job: object) -> Run:
    """Only the very same job, from the same version, finds its checkpoints again."""
    key = hashlib.sha256(repr((job, steps, repository.fingerprint(model))).encode()).hexdigest()[:12]
    return Run(steps, repository.site.parent / "training" / f"{model}-{key}", device)


def write_for_comparison(network: nn.Module, model: Model, run: Run, out: Path, size: Size | None = None) -> None:
    export(network, model, trial := run.work / "trial" / GRAPH_FILE, size)
    out.parent.mkdir(parents=True, exist_ok=True)
    shutil.move(trial, out)
    shutil.rmtree(run.work)


def adopt_if_better(
    network: nn.Module, model: Model, repository: Repository, run: Run, score: Callable[[Path], float]
) -> Tuning:
    export(network, model, trial := run.work / "trial" / GRAPH_FILE)
    before, after = score(repository.graph(model)), score(trial)
    adopted = repository.adopt(model, trial) if after > before else None
    shutil.rmtree(run.work)
    return Tuning(before, after, adopted)
