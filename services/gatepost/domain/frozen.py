"""The base of the domain's immutable models."""

from pydantic import BaseModel, ConfigDict


class Frozen(BaseModel):
    """An immutable model. A field's alias is its key in stored JSON, which must not change."""

    model_config = ConfigDict(frozen=True, protected_namespaces=(), validate_by_name=True, serialize_by_alias=True)
