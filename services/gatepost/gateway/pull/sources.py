"""Frames from an RTSP stream, a snapshot URL or a video file. No error of theirs names the URL or its password."""

import logging
import math
import threading
import time
from collections.abc import Callable, Iterator
from pathlib import Path
from urllib.parse import urlsplit

import av
import httpx
import numpy as np

from gatepost.platform.errors import UserError
from gatepost.vision.picture import MAX_BYTES, encoded

log = logging.getLogger(__name__)
READ_SECONDS = 5
"""How long a camera may take to send a frame. Chosen by judgement."""
RETRY_SECONDS = 1
"""The pause before connecting again. Chosen by judgement."""

Picture = Callable[[], bytes]
"""A function that returns a frame's bytes, so that a frame is encoded only if it is sent."""


def _decoded(source: str, options: dict[str, str]) -> Iterator[av.VideoFrame]:
    with av.open(source, options=options, timeout=READ_SECONDS) as container:
        if not container.streams.video:
            raise UserError("The source has no video.")
        yield from container.decode(video=0)


def _picture(frame: av.VideoFrame) -> Picture:
    return lambda: encoded(
        np.rot90(frame.to_ndarray(format="rgb24"), round(frame.rotation / 90)).astype(np.uint8), "JPEG"
    )


def sampled_video(path: Path, rate: float) -> Iterator[tuple[float, Picture]]:
    """A video file's frames, at most `rate` a second, each with its time from the first."""
    due, first = 0.0, None
    try:
        for index, frame in enumerate(_decoded(f"file:{path}", {})):
            stamp = index / 25 if frame.time is None else frame.time
            first = stamp if first is None else first
            if (seconds := round(stamp - first, 3)) >= due:
                due = round((math.floor(round(seconds * rate, 3)) + 1) / rate, 3)
                yield seconds, _picture(frame)
    except av.FFmpegError as error:
        raise UserError(f"{path} cannot be read as a video: {error.strerror}") from None


def _file(path: Path, rate: float) -> Iterator[Picture]:
    """A video file's frames, at the video's own pace, since passages are judged by the clock."""
    started = None
    for seconds, picture in sampled_video(path, rate):
        started = started or time.monotonic()
        if (early := started + seconds - time.monotonic()) > -1 / rate:
            time.sleep(max(0, early))
            yield picture


def _snapshots(url: str, rate: float) -> Iterator[Picture]:
    """The pictures from polling a snapshot URL, signing in as the camera asks."""
    address = httpx.URL(url)
    sign_in = (address.username, address.password) if address.username else None
    address = address.copy_with(username=None, password=None)
    with httpx.Client(timeout=READ_SECONDS, trust_env=False) as client:
        while True:
            started, body = time.monotonic(), bytearray()
            with client.stream("GET", address) as response:
                if response.status_code == 401 and sign_in and client.auth is None:
                    digest = "digest" in response.headers.get("www-authenticate", "").lower()
                    client.auth = (httpx.DigestAuth if digest else httpx.BasicAuth)(*sign_in)
                    continue
                for chunk in response.raise_for_status().iter_bytes():
                    body += chunk
                    if len(body) > MAX_BYTES or time.monotonic() - started > READ_SECONDS:
                        raise httpx.ReadTimeout("not a single picture")
            yield bytes(body).__bytes__
            time.sleep(max(0, started + 1 / rate - time.monotonic()))


def _reconnecting(connect: Callable[[], Iterator[Picture]]) -> Iterator[Picture]:
    """The pictures from a source that is connected again whenever it fails."""
    trouble = None
    while True:
        try:
            for picture in connect():
                if trouble:
                    log.warning("The camera is back")
                    trouble = None
                yield picture
            cause = "the stream ended"
        except httpx.HTTPStatusError as error:
            cause = f"status {error.response.status_code}"
        except (av.FFmpegError, httpx.HTTPError, UserError) as error:
            cause = type(error).__name__
        if cause != trouble:
            log.warning("No frames from the camera (%s); trying again until it is back", cause)
        trouble = cause
        time.sleep(RETRY_SECONDS)


def _newest(pictures: Iterator[Picture], rate: float) -> Iterator[Picture]:
    """The latest picture, at most `rate` times a second.

    A stream is read as fast as it comes, or its frames would queue up and grow old.
    """
    latest: list[Picture] = []
    arrived = threading.Event()

    def read() -> None:
        for picture in pictures:
            latest[:] = [picture]
            arrived.set()

    reader = threading.Thread(target=read, daemon=True)
    reader.start()
    while reader.is_alive():
        if arrived.wait(RETRY_SECONDS):
            started = time.monotonic()
            arrived.clear()
            yield latest[0]
            time.sleep(max(0, started + 1 / rate - time.monotonic()))
    raise UserError("Reading the camera has stopped.")


def pictures_from(source: str, rate: float) -> Iterator[Picture]:
    """The frames of an RTSP stream, a snapshot URL or a video file, at most `rate` a second."""
    try:
        scheme = urlsplit(source).scheme.lower() if "://" in source else None
        if scheme:
            httpx.URL(source)
    except (ValueError, httpx.InvalidURL):
        raise UserError("The source is not a valid URL. Percent-encode any of @ : / # in its password.") from None
    if scheme in {"rtsp", "rtsps"}:
        return _newest(_reconnecting(lambda: map(_picture, _decoded(source, {"rtsp_transport": "tcp"}))), rate)
    if scheme in {"http", "https"}:
        return _reconnecting(lambda: _snapshots(source, rate))
    if scheme is None and Path(source).is_file():
        return _file(Path(source), rate)
    raise UserError("The source must be an rtsp:// or http(s):// URL, or a video file that exists.")
