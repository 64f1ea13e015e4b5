"""Where each model's newest version is: with the site, in an exported folder, or as shipped."""

import shutil
from dataclasses import dataclass
from pathlib import Path

from gatepost.errors import UserError
from gatepost.inference.hub import HUB_WEIGHTS, WEIGHTS_FILE, completed, digest
from gatepost.inference.runtime import Model

GRAPH_FILE, CONFIG_FILE = "model.onnx", "config.pbtxt"
_PACKAGE = Path(__file__).resolve().parents[1]
# A wheel carries the repository inside the package; a checkout has it at the top.
SHIPPED = (_PACKAGE if (_PACKAGE / "model_repository").exists() else _PACKAGE.parents[1]) / "model_repository"


@dataclass(frozen=True)
class Repository:
    site: Path
    base: Path
    cache: Path

    def graph(self, model: Model) -> Path:
        graphs = [path for root in (self.site, self.base) for path in root.glob(f"{model}/[0-9]*/{GRAPH_FILE}")]
        if not graphs:
            raise UserError(f"{self.base} holds no {model}. `gatepost models export DIR` writes a complete folder.")
        return max(graphs, key=lambda path: int(path.parent.name))

    def fingerprint(self, model: Model) -> str:
        return digest(self.graph(model))[:16]

    def runnable(self, model: Model) -> Path:
        graph = self.graph(model)
        if model in HUB_WEIGHTS and not graph.with_name(WEIGHTS_FILE).exists():
            return completed(graph, HUB_WEIGHTS[model], self.cache)
        return graph

    def next_site_version(self, model: Model) -> Path:
        return self.site / model / str(int(self.graph(model).parent.name) + 1) / GRAPH_FILE

    def export(self, target: Path) -> None:
        if target.resolve() in {self.site.resolve(), self.base.resolve()}:
            raise UserError(f"{target} is where the models are read from. Export to another folder.")
        for model in Model:
            version = target / model / self.graph(model).parent.name
            shutil.copytree(self.runnable(model).parent, version, copy_function=shutil.copyfile, dirs_exist_ok=True)
            version.chmod(0o755)  # Triton's container runs as another user.
            shutil.copyfile(SHIPPED / model / CONFIG_FILE, target / model / CONFIG_FILE)
