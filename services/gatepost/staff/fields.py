"""Fields that several requests share."""

from typing import Annotated

from pydantic import AfterValidator, BaseModel, Field

from gatepost.names import plate_key

PlateText = Annotated[str, AfterValidator(plate_key)]
Text = Annotated[str, Field(max_length=500, pattern=r"^[^\x00]*$")]


class Note(BaseModel, extra="forbid"):
    note: Text = ""
