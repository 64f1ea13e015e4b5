"""Models run in this process, by ONNX Runtime."""

import asyncio
import logging
from pathlib import Path

import numpy as np
import onnxruntime
from numpy.typing import NDArray

from gatepost.inference.runtime import INPUT, Floats, Model, ModelUnavailable

log = logging.getLogger(__name__)


def open_session(path: Path) -> onnxruntime.InferenceSession:
    options = onnxruntime.SessionOptions()
    options.log_severity_level = 3
    # Each model has a thread pool of its own, and one that spun while idle would starve the next model.
    options.add_session_config_entry("session.intra_op.allow_spinning", "0")
    return onnxruntime.InferenceSession(path, options, providers=["CPUExecutionProvider"])


class LocalRuntime:
    def __init__(self, files: dict[Model, Path]) -> None:
        self.versions = {str(model): path.parent.name for model, path in files.items()}
        self._sessions = {}
        for model, path in files.items():
            try:
                self._sessions[model] = open_session(path)
            except Exception as error:  # ONNX Runtime's errors share no base class.
                log.error("%s cannot be loaded: %s", model, error)

    async def run(self, model: Model, images: NDArray[np.uint8]) -> Floats:
        try:
            outputs = await asyncio.to_thread(self._sessions[model].run, None, {INPUT: images})
        except Exception as error:
            log.error("%s failed: %r", model, error)
            raise ModelUnavailable(model) from error
        return np.asarray(outputs[0], np.float32)

    async def ready(self) -> bool:
        return len(self._sessions) == len(Model)

    async def close(self) -> None:
        self._sessions.clear()
