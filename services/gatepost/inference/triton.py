"""Models served by Triton, over gRPC."""

import asyncio
import logging

import numpy as np
from numpy.typing import NDArray
from tritonclient.grpc.aio import InferenceServerClient, InferInput
from tritonclient.utils import InferenceServerException

from gatepost.channels import QUICK_RECONNECT
from gatepost.inference.runtime import INPUT, OUTPUT, Floats, Model, ModelUnavailable

log = logging.getLogger(__name__)


class TritonRuntime:
    def __init__(self, address: str, timeout_seconds: float) -> None:
        self._client = InferenceServerClient(address, channel_args=QUICK_RECONNECT)
        self._timeout = timeout_seconds
        self.versions: dict[str, str] = {}

    async def run(self, model: Model, images: NDArray[np.uint8]) -> Floats:
        tensor = InferInput(INPUT, list(images.shape), "UINT8").set_data_from_numpy(images)
        try:
            result = await self._client.infer(model.value, [tensor], client_timeout=self._timeout)
        except InferenceServerException as error:
            log.error("%s failed: %s", model, error)
            raise ModelUnavailable(model) from error
        self.versions[model.value] = result.get_response().model_version
        return np.asarray(result.as_numpy(OUTPUT), np.float32)

    async def ready(self) -> bool:
        asked = (self._client.is_model_ready(model.value, client_timeout=self._timeout) for model in Model)
        return all(answer is True for answer in await asyncio.gather(*asked, return_exceptions=True))

    async def close(self) -> None:
        await self._client.close()
