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
    """The result of fine-tuning: the scores before and after, and the new graph if it was adopted."""

    before: float
    after: float
    adopted: Path | None


def load_newest(network: nn.Module, repository: Repository, model: Model) -> bool:
    """Loads the newest version that has this architecture, and returns whether there was one."""
    return any(load_weights(network, path) for path in repository.graphs(model))


def resumable_run(repository: Repository, model: Model, steps: int, device: str, job: object) -> Run:
    """A run whose checkpoints only the very same job, from the same version, finds again."""
    key = hashlib.sha256(repr((job, steps, repository.fingerprint(model))).encode()).hexdigest()[:12]
    return Run(steps, repository.site.parent / "training" / f"{model}-{key}", device)


def write_for_comparison(network: nn.Module, model: Model, run: Run, out: Path, size: Size | None = None) -> None:
    """Exports the network to a file that the site does not use, and deletes the run's checkpoints."""
    export(network, model, trial := run.work / "trial" / GRAPH_FILE, size)
    out.parent.mkdir(parents=True, exist_ok=True)
    shutil.move(trial, out)
    shutil.rmtree(run.work)


def adopt_if_better(
    network: nn.Module, model: Model, repository: Repository, run: Run, score: Callable[[Path], float]
) -> Tuning:
    """Makes the network the site's version if it scores higher than the present one."""
    export(network, model, trial := run.work / "trial" / GRAPH_FILE)
    before, after = score(repository.graph(model)), score(trial)
    adopted = repository.adopt(model, trial) if after > before else None
    shutil.rmtree(run.work)
    return Tuning(before, after, adopted)
