"""Logs: JSON lines for a collector, plain ones for a terminal. They hold no plate and no secret."""

import json
import logging
import re
import secrets
import sys
import traceback
from contextvars import ContextVar
from datetime import UTC, datetime
from pathlib import Path

REQUEST_HEADER = "x-request-id"
request_id: ContextVar[str] = ContextVar("request_id", default="")


def begin_request(given: str) -> str:
    """Sets and returns the current request's id. One from a proxy or another service is kept if it is valid."""
    request_id.set(given if re.fullmatch(r"[0-9a-fA-F-]{16,64}", given) else secrets.token_hex(8))
    return request_id.get()


class _Formatter(logging.Formatter):
    """Formats a record as one line, with the request's id and without an exception's text."""

    def __init__(self, as_json: bool) -> None:
        super().__init__()
        self._as_json = as_json

    def format(self, record: logging.LogRecord) -> str:
        time = datetime.fromtimestamp(record.created, UTC).isoformat(timespec="milliseconds")
        line = {"time": time, "level": record.levelname.lower(), "message": record.getMessage().strip()}
        line |= ({"request_id": request_id.get()} if request_id.get() else {}) | getattr(record, "fields", {})
        if record.exc_info and (error := record.exc_info[1]):
            # An exception's own text may quote whatever it failed on.
            calls = traceback.extract_tb(error.__traceback__)
            places = (f"{'/'.join(Path(each.filename).parts[-2:])}:{each.lineno}" for each in calls)
            line |= {"error": type(error).__name__, "raised_at": " > ".join(places)}
        return json.dumps(line) if self._as_json else " ".join(map(str, line.values()))


def set_up_logging() -> None:
    """Sends logs to standard error, as JSON unless that is a terminal."""
    handler = logging.StreamHandler()
    handler.setFormatter(_Formatter(as_json=not sys.stderr.isatty()))
    logging.basicConfig(handlers=[handler], force=True)
    logging.captureWarnings(True)
