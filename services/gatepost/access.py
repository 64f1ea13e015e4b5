"""Who is calling."""

from enum import StrEnum

from pydantic import BaseModel

CAMERA_NAME = r"\w[\w.-]*"


class Role(StrEnum):
    CAMERA = "camera"
    GUARD = "guard"
    ADMIN = "admin"


class Caller(BaseModel, frozen=True):
    name: str
    role: Role
