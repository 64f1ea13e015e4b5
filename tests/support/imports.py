"""Reads a registry file from text or bytes, and builds workbooks to read."""

import io
from datetime import date, datetime, time
from zoneinfo import ZoneInfo

from openpyxl import Workbook

from gatepost.application.spreadsheets.importing import read_import

ZONE = ZoneInfo("Europe/Berlin")


def read(content, order=None, mapping=None):
    return read_import(content.encode() if isinstance(content, str) else content, ZONE, order, mapping)


def entries(content, order=None, mapping=None):
    return read(content, order, mapping).entries


def plates(content):
    return [entry["plate"] for entry in entries(content)]


def start_of(day):
    return datetime.combine(date.fromisoformat(day), time.min)


def end_of(day):
    return datetime.combine(date.fromisoformat(day), time.max)


def saved(book):
    buffer = io.BytesIO()
    book.save(buffer)
    return buffer.getvalue()


def xlsx(*rows, merged=(), formats=None):
    book = Workbook()
    for row in rows:
        book.active.append(row)
    for cells in merged:
        book.active.merge_cells(cells)
    for cell, code in (formats or {}).items():
        book.active[cell].number_format = code
    return saved(book)
