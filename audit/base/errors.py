class UserError(Exception):
    """Something the owner can mend. Its text is one line: the cause, then the remedy."""
