"""Takes a camera's request through the queue, the analysis and the decision."""

import asyncio
import hashlib
import time
from collections.abc import Callable
from contextlib import suppress

from fastapi import Request

from gatepost.domain.analysis import FrameAnalysis
from gatepost.domain.messages import DecideRequest, DecideResponse, EvidenceImage
from gatepost.gateway.admission import AdmissionQueue
from gatepost.gateway.analyser import FrameAnalyser
from gatepost.gateway.decision_client import DecisionClient
from gatepost.gateway.dialects import Upload
from gatepost.platform import metrics
from gatepost.platform.errors import Unavailable
from gatepost.vision.encoded_frame import EncodedFrame
from gatepost.vision.make_model import sample_of
from gatepost.vision.picture import MAX_BYTES, BadPicture
from gatepost.vision.reader_head import plate_crop
from gatepost.web.bodies import declared_size, read_body

UNDECLARED_SIZE = MAX_BYTES // 2
"""The bytes that are reserved for a body without a Content-Length. Chosen by judgement."""


def _opened(parse: Callable[[bytes], Upload], body: bytes) -> tuple[Upload, EncodedFrame | None, str]:
    """Parses a body into its upload, its picture and the picture's hash."""
    upload = parse(body)
    try:
        return upload, EncodedFrame(upload.picture or b""), hashlib.sha256(upload.picture or b"").hexdigest()[:24]
    except BadPicture:
        if upload.from_vendor:
            return upload, None, ""
        raise


def _evidence_image(
    response: DecideResponse, camera: str, encoded_frame: EncodedFrame, analysis: FrameAnalysis
) -> EvidenceImage:
    """The pictures that the response asked to have stored."""
    return EvidenceImage(
        decision=(response.decision.id or "") if response.wants_picture else "",
        jpeg=encoded_frame.evidence(),
        camera=camera if response.wants_snapshot else "",
        front=sample_of(encoded_frame.pixels(), analysis) if response.wants_sample else b"",
        plate=plate_crop(encoded_frame.pixels(), analysis.plate) if response.wants_picture else b"",
    )


class Intake:
    """The gateway's handler of frames, which all of its routes share."""

    def __init__(self, analyser: FrameAnalyser, decisions: DecisionClient) -> None:
        self._analyser, self._decisions, self._admission = analyser, decisions, AdmissionQueue()

    async def take(self, camera: str, request: Request, parse: Callable[[bytes], Upload]) -> DecideResponse:
        """Reads a request's body, waits for its turn, and returns the decision on it."""
        with self._admission.room(camera, declared_size(request, MAX_BYTES) or UNDECLARED_SIZE):
            began, body = time.monotonic(), await read_body(request, MAX_BYTES)
            metrics.STAGE.labels("upload").observe(time.monotonic() - began)
            async with self._admission.turn(camera):
                upload, encoded_frame, digest = await asyncio.to_thread(_opened, parse, body)
                async with self._admission.memory_for(
                    encoded_frame.size[0] * encoded_frame.size[1] if encoded_frame else 0
                ):
                    response = await self._judge(camera, began, upload, encoded_frame, digest)
        request.state.routine = not response.wants_picture  # Or a stream would fill the log.
        metrics.FRAME.labels(camera).observe(time.monotonic() - began)
        metrics.FRAMES.labels(camera, response.decision.outcome).inc()
        return response

    async def _judge(
        self, camera: str, began: float, upload: Upload, encoded_frame: EncodedFrame | None, digest: str
    ) -> DecideResponse:
        """Analyses a frame, asks for its decision, and stores its picture if that is wanted."""
        analysis = None
        try:
            analysis = await self._analyser.analyse_next(encoded_frame, camera) if encoded_frame else None
        except BadPicture:
            if not upload.from_vendor:
                raise
        frame = DecideRequest(
            camera=camera,
            analysis=analysis,
            digest=digest,
            age_seconds=time.monotonic() - began,
            camera_time=upload.time,
            camera_read=upload.read,
        )
        with metrics.STAGE.labels("decide").time():
            response = await self._decisions.decide(frame)
        if encoded_frame and analysis:
            self._analyser.note_passage(camera, response.decision.id)
            if response.wants_picture or response.wants_snapshot:
                with suppress(Unavailable), metrics.STAGE.labels("keep").time():  # The decision stands without it.
                    await self._decisions.store_evidence(
                        await asyncio.to_thread(_evidence_image, response, camera, encoded_frame, analysis)
                    )
        return response
