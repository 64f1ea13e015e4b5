"""Puts pydantic's findings into plain words, field by field."""

from collections.abc import Iterable, Mapping
from typing import Any

from gatepost.platform.errors import FieldError, InvalidFields

_BY_TYPE = {
    "missing": "This is needed.",
    "extra_forbidden": "There is no such field.",
    "json_invalid": "This is not valid JSON.",
    "string_too_short": "This is too short: the least number of characters is {min_length}.",
    "string_too_long": "This is too long: the most characters allowed is {max_length}.",
    "string_pattern_mismatch": "This has a character or a form that cannot be used here.",
    "too_short": "Give at least {min_length}.",
    "too_long": "Give at most {max_length}.",
    "greater_than": "Give a number above {gt}.",
    "greater_than_equal": "Give {ge} or more.",
    "less_than": "Give a number below {lt}.",
    "less_than_equal": "Give {le} or less.",
    "literal_error": "Choose {expected}.",
    "enum": "Choose {expected}.",
}
_BY_FAMILY = {
    "string": "Give text.",
    "int": "Give a whole number.",
    "float": "Give a number.",
    "finite": "Give a number.",
    "bool": "Give true or false.",
    "date": "Give a date, such as 2027-03-25.",
    "datetime": "Give a date and a time, such as 2027-03-25 14:30.",
    "time": "Give a time of day, such as 14:30.",
    "list": "Give a list.",
    "dict": "Give a JSON object.",
    "model": "Give a JSON object.",
    "uuid": "This is not an id.",
}


def _sentence(text: str) -> str:
    return text[:1].upper() + text[1:] + ("" if text.endswith((".", "?")) else ".")


def _in_words(finding: Mapping[str, Any]) -> str:
    kind = finding["type"]
    if kind == "value_error":
        return _sentence(finding["msg"].removeprefix("Value error, "))
    if "input" in finding and finding["input"] in (None, "") and kind != "extra_forbidden":
        return _BY_TYPE["missing"]
    if kind in _BY_TYPE:
        limits = {key: str(each).removesuffix(".0") for key, each in finding.get("ctx", {}).items()}
        return _BY_TYPE[kind].format_map(limits)
    return _BY_FAMILY.get(kind.partition("_")[0], _sentence(finding["msg"]))


def _field(finding: Mapping[str, Any], skip: int) -> str:
    """The field's path, such as `hours.1.days`. Pydantic's names for the branches of a union are left out."""
    path = () if finding["type"] == "json_invalid" else finding["loc"][skip:]
    return ".".join(part for part in map(str, path) if "[" not in part)


def invalid_fields(findings: Iterable[Mapping[str, Any]], skip: int = 0) -> InvalidFields:
    """The error for a `ValidationError.errors()`. `skip` drops the first parts of each path, such as `body`."""
    return InvalidFields([FieldError(_field(each, skip), _in_words(each)) for each in findings])
