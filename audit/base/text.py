import re

_CONTROL = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069\ud800-\udfff]")


def printable(text: str) -> str:
    """Removes control codes, with which a document could control a terminal or reorder a line."""
    return _CONTROL.sub("", text)


def one_line(text: str) -> str:
    """Replaces each line end or control code with a space."""
    return "".join(character if character.isprintable() else " " for character in text)


def estimate_tokens(text: str) -> int:
    """Estimates the tokens in financial prose, to size prompts. Reservations use the worst case instead."""
    return -(-len(text) * 2 // 7)
