"""The one error that users are meant to see."""


class UserError(ValueError):
    """A mistake that the user can mend. Its message is one line: the file, the line and the remedy."""
