class UserError(Exception):
    """Something that the user can put right. The message says what, and is shown without a traceback."""


class Unavailable(Exception):
    """The database, the decision service or a model cannot be reached. Trying again may help."""
