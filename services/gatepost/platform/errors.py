class UserError(Exception):
    """Something that the user can put right. The message says what, and is shown without a traceback."""


class NotFound(UserError):
    pass


class Conflict(UserError):
    """The request made sense, but not in the state that things are in now."""


class TooManyAttempts(UserError):
    pass


class Unavailable(Exception):
    """The database, the decision service or a model cannot be reached. Trying again may help."""
