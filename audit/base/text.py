import re

_CONTROL = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069\ud800-\udfff]")


def printable(text: str) -> str:
    """Without the codes by which a document's words could command a terminal or reorder a line."""
    return _CONTROL.sub("", text)


def one_line(text: str) -> str:
    """With a space for each line end or control code."""
    return "".join(character if character.isprintable() else " " for character in text)


def estimate_tokens(text: str) -> int:
    """A typical count for financial prose, for sizing prompts. Money is reserved by the worst case."""
    return -(-len(text) * 2 // 7)
