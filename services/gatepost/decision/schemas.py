"""The shapes of responses that several routes, or the API and the console, share."""

from pydantic import BaseModel


class Attempt(BaseModel):
    """Whether an action worked, with a message for the person who asked for it."""

    worked: bool
    message: str
