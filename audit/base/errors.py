class UserError(Exception):
    """An error that the owner can fix. Its text is one line: the cause, then the remedy."""
