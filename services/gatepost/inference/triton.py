"""Models served by Triton, over gRPC."""

import asyncio
import logging
import time

import grpc
import numpy as np
from numpy.typing import NDArray
from tritonclient.grpc.aio import InferenceServerClient, InferInput
from tritonclient.utils import InferenceServerException

from gatepost.inference.runtime import INPUT, OUTPUT, Floats, Model, ModelUnavailable
from gatepost.platform.channels import CLIENT_OPTIONS, Tls
from gatepost.platform.logs import request_id

log = logging.getLogger(__name__)
TOKEN_HEADER = "triton-grpc-protocol-token"
"""The header that `--grpc-restricted-protocol=inference:token=...` makes Triton ask for."""


class TritonRuntime:
    """The runtime that calls a Triton server."""

    def __init__(
        self, address: str, timeout_seconds: float, token: str | None, tls: Tls | None, pinned: dict[Model, str]
    ) -> None:
        """A `pinned` model is asked for by version, so that a Triton of another release does not answer for it."""
        self._pinned = pinned
        credentials = tls and grpc.ssl_channel_credentials(tls.authority, tls.key, tls.certificate)
        self._client = InferenceServerClient(address, creds=credentials, channel_args=CLIENT_OPTIONS)
        self._timeout, self._headers = timeout_seconds, {TOKEN_HEADER: token} if token else {}
        self._resting_until: dict[Model, float] = {}
        self.versions: dict[str, str] = {}

    async def run(self, model: Model, images: NDArray[np.uint8]) -> Floats:
        """Runs a model on Triton.

        While a model hangs, one call at a time waits for it. The others fail at once, and so reach a guard.
        """
        if model in self._resting_until:
            if time.monotonic() < self._resting_until[model]:
                raise ModelUnavailable(model)
            self._resting_until[model] = time.monotonic() + self._timeout
        tensor = InferInput(INPUT, list(images.shape), "UINT8").set_data_from_numpy(images)
        try:
            result = await self._client.infer(
                model.value,
                [tensor],
                self._pinned.get(model, ""),
                request_id=request_id.get(),
                client_timeout=self._timeout,
                headers=self._headers,
            )
        except InferenceServerException as error:
            log.error("%s failed: %s", model, error)
            self._resting_until.pop(model, None)
            if error.status() == str(grpc.StatusCode.DEADLINE_EXCEEDED):
                self._resting_until[model] = time.monotonic() + self._timeout
            raise ModelUnavailable(model) from error
        self._resting_until.pop(model, None)
        self.versions[model.value] = result.get_response().model_version
        return np.asarray(result.as_numpy(OUTPUT), np.float32)

    async def ready(self) -> bool:
        asked = (
            self._client.is_model_ready(
                model.value, self._pinned.get(model, ""), headers=self._headers, client_timeout=self._timeout
            )
            for model in Model
        )
        if ready := all(answer is True for answer in await asyncio.gather(*asked, return_exceptions=True)):
            self._resting_until.clear()
        return ready

    async def close(self) -> None:
        await self._client.close()
