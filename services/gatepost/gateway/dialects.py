"""Parses a camera's request: a raw picture, a multipart form, or a Hikvision or Dahua event."""

import base64
import json
from contextlib import suppress
from dataclasses import dataclass, replace
from typing import Any
from xml.etree.ElementTree import ParseError

from defusedxml.ElementTree import fromstring

from gatepost.domain.messages import CameraRead
from gatepost.domain.plate_keys import plate_key, typed_plate
from gatepost.gateway.forms import Part, form_parts
from gatepost.vision.picture import BadPicture, PictureTooLarge, UnknownFormat, open_picture

MAX_XML_BYTES = 200_000
"""The largest Hikvision event that is parsed. Chosen by judgement."""
MAX_JSON_VALUES = 20_000
"""The most values in an event's JSON. Chosen by judgement."""
UNSTATED_CONFIDENCE = 0.8
"""The probability given to a camera's read that states none.

Chosen as less than sure, so that such a read never opens the gate by itself.
"""
NO_PLATE = {"UNKNOWN", "NOPLATE", "UNLICENSED", "NONE"}
"""What cameras send in place of a plate that they could not read."""


@dataclass(frozen=True)
class Upload:
    """The contents of a camera's request: its picture, and any time and plate that the camera gave."""

    picture: bytes | None = None
    from_vendor: bool = False
    """Whether it is a vendor's event. That is acknowledged even without a usable picture, or the camera resends it."""
    time: str | None = None
    read: CameraRead | None = None


def parse_upload(body: bytes, content_type: str) -> Upload:
    """Parses a raw picture, a form or a Hikvision event. Of several pictures, it takes the largest."""
    parts = form_parts(body, content_type)
    if parts is None:
        return _hikvision(body) or Upload(body)
    event = next(filter(None, (_hikvision(part.data) for part in parts)), None)
    # The crop of the plate shows no vehicle, and would pass for an empty lane.
    scenes = [part for part in parts if b"licenseplatepicture" not in part.headers.lower()]
    if event is None:
        return Upload(_largest(scenes))
    with suppress(BadPicture):
        return replace(event, picture=_largest(scenes))
    return event


def _largest(parts: list[Part]) -> bytes:
    pictures = []
    for part in (part for part in parts if part.data):
        with suppress(UnknownFormat):
            width, height = open_picture(part.data).size
            pictures.append((width * height, part.data))
    if not pictures:
        raise UnknownFormat("The form holds no JPEG, PNG or WebP picture.")
    return max(pictures)[1]


def _json(data: bytes) -> Any:
    # Room for a picture in base64 is also room for millions of tiny values, at twenty times the memory.
    if data.count(b",") > MAX_JSON_VALUES:
        raise PictureTooLarge(f"The JSON is over the limit of {MAX_JSON_VALUES} values.")
    with suppress(ValueError, RecursionError):
        return json.loads(data)
    return None


def _at(tree: Any, path: str) -> str | None:
    """The value at a slash-separated path in parsed JSON, as text."""
    for name in path.split("/"):
        tree = tree.get(name) if isinstance(tree, dict) else None
    return str(tree) if isinstance(tree, str | int | float) else None


def _event(time: str | None, plate: str | None, percent: str | None, picture: bytes | None = None) -> Upload:
    """A vendor's event as an upload, leaving out a plate or time that is not valid."""
    read = None
    with suppress(ValueError):
        text, score = plate_key(typed_plate(plate or "")), float(percent) / 100 if percent else UNSTATED_CONFIDENCE
        if text.isascii() and text not in NO_PLATE and 0 < score <= 1:
            read = CameraRead(text=text, score=score)
    return Upload(picture, True, time.strip() if time and time.isascii() and len(time) < 50 else None, read)


def _hikvision(data: bytes) -> Upload | None:
    """Parses a Hikvision event in XML or JSON, or returns None if the data is something else."""
    paths = ("dateTime", "ANPR/licensePlate", "ANPR/confidenceLevel")
    start = data[:100].lstrip(b"\xef\xbb\xbf \t\r\n")[:1] if len(data) <= MAX_XML_BYTES else b""
    if start == b"<":
        with suppress(ParseError, ValueError, LookupError):
            root = fromstring(data.strip(), forbid_dtd=True)
            if root.tag.rpartition("}")[2] == "EventNotificationAlert":
                time, plate, percent = (root.findtext("{*}" + path.replace("/", "/{*}")) for path in paths)
                return _event(time, plate, percent)
    if start == b"{" and isinstance(tree := _json(data), dict):
        tree = tree.get("EventNotificationAlert", tree)
        if _at(tree, "eventType"):
            time, plate, percent = (_at(tree, path) for path in paths)
            return _event(time, plate, percent)
    return None


def parse_dahua(body: bytes) -> Upload:
    """Parses a Dahua event, which is JSON with its picture in base64."""
    tree, picture = _json(body), None
    with suppress(ValueError):
        picture = base64.b64decode(_at(tree, "Picture/NormalPic/Content") or "")
    return _event(_at(tree, "Picture/SnapInfo/AccurateTime"), _at(tree, "Picture/Plate/PlateNumber"), None, picture)
