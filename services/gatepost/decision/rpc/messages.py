"""Converts between our models and protobuf messages, whose fields have the same names."""

from typing import TypeVar

from google.protobuf.json_format import MessageToDict, ParseDict
from google.protobuf.message import Message
from pydantic import BaseModel

M = TypeVar("M", bound=Message)
V = TypeVar("V", bound=BaseModel)


def to_message(value: BaseModel, kind: type[M]) -> M:
    return ParseDict(value.model_dump(mode="json", by_alias=False, exclude_none=True), kind())


def from_message(message: Message, kind: type[V]) -> V:
    fields = MessageToDict(message, always_print_fields_with_no_presence=True, preserving_proto_field_name=True)
    return kind.model_validate(fields)


def authorization(token: str) -> tuple[str, str]:
    """Returns the gRPC metadata entry that carries the service token."""
    return "authorization", f"Bearer {token}"
