"""Models run in this process, by ONNX Runtime."""

import asyncio
import logging
import os
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from pathlib import Path

import numpy as np
import onnxruntime
from numpy.typing import NDArray

from gatepost.inference.hub import FLOAT_FILE
from gatepost.inference.repository import Repository
from gatepost.inference.runtime import INPUT, Floats, Model, ModelUnavailable
from gatepost.platform.errors import UserError

log = logging.getLogger(__name__)
CORES = min(4, len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1)
"""The most threads for one model. These networks are too small to gain from more than four."""
CPU = "CPUExecutionProvider"
CUDA = "CUDAExecutionProvider"
CUDA_OPTIONS = {"cudnn_conv_algo_search": "HEURISTIC"}
"""By default, cuDNN would time all of its kernels for each new shape while a frame waits."""
VERSION_POLL_SECONDS = 2
"""How often the site's folder is checked for another version of a model. Chosen by judgement."""


def open_session(path: Path, threads: int = CORES, spinning: bool = True) -> onnxruntime.InferenceSession:
    """Loads a graph, on a GPU if there is one. Threads that spin between its layers are quicker on idle cores."""
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = threads
    options.log_severity_level = 3
    # Each model has a thread pool of its own, and one that spun while idle would starve the next model.
    options.add_session_config_entry("session.force_spinning_stop", "1")
    options.add_session_config_entry("session.intra_op.allow_spinning", str(int(spinning)))
    if CUDA in onnxruntime.get_available_providers():
        for_gpu = path.with_name(FLOAT_FILE)
        providers = [(CUDA, CUDA_OPTIONS), CPU]
        return onnxruntime.InferenceSession(for_gpu if for_gpu.exists() else path, options, providers=providers)
    return onnxruntime.InferenceSession(path, options, providers=[CPU])


class LocalRuntime:
    """The runtime that runs the models in this process, on a pool of threads."""

    def __init__(self, files: dict[Model, Path], for_frames: bool = False) -> None:
        # A frame's models run side by side, and would fight over the cores if each took them all.
        self._threads = max(1, CORES // 2) if for_frames else CORES
        self._spinning = for_frames  # A job shares the cores with the gates, and spinning would double its cost.
        self._calls = ThreadPoolExecutor(max(CORES, (os.cpu_count() or 1) // 2), "models")
        self.versions: dict[str, str] = {}
        self._files: dict[Model, Path] = {}
        self._sessions: dict[Model, onnxruntime.InferenceSession] = {}
        for model, path in files.items():
            self._load(model, path)

    def _load(self, model: Model, path: Path) -> None:
        """Loads a version of a model. A version that cannot be loaded leaves the one before it running."""
        self._files[model] = path
        try:
            self._sessions[model] = open_session(path, self._threads, self._spinning)
            self.versions[model.value] = path.parent.name
        except Exception as error:  # ONNX Runtime's errors share no base class.
            log.error("%s cannot be loaded: %s", model, error)

    async def follow(self, repository: Repository) -> None:
        """Loads each version that the site adopts or rolls back to, until it is cancelled."""

        def catch_up() -> None:
            for model, path in self._files.items():
                if repository.graph(model).parent.name != path.parent.name:
                    self._load(model, repository.runnable(model))

        while True:
            await asyncio.sleep(VERSION_POLL_SECONDS)
            with suppress(OSError, UserError):
                await asyncio.to_thread(catch_up)

    async def run(self, model: Model, images: NDArray[np.uint8]) -> Floats:
        try:
            outputs = await asyncio.wrap_future(self._calls.submit(self._sessions[model].run, None, {INPUT: images}))
        except Exception as error:
            log.error("%s failed: %r", model, error)
            raise ModelUnavailable(model) from error
        return np.asarray(outputs[0], np.float32)

    async def ready(self) -> bool:
        return len(self._sessions) == len(Model)

    async def close(self) -> None:
        self._calls.shutdown(wait=False)
        self._sessions.clear()
