"""The errors that every layer may raise, and that the CLI and the API turn into messages."""


class UserError(Exception):
    """Something that the user can put right. The message says what, and is shown without a traceback."""


class NotFound(UserError):
    """The thing that was asked for does not exist."""


class Conflict(UserError):
    """The request made sense, but not in the state that things are in now."""


class TooManyAttempts(UserError):
    """Signing in is refused for a while, after too many wrong passwords."""


class Unavailable(Exception):
    """The database, the decision service or a model cannot be reached. Trying again may help."""
