"""Turns a saved file into text, whichever program wrote it."""

import codecs
import re

from audit.base.errors import UserError

# UTF-32's little-endian mark begins with UTF-16's, so it comes first.
_BYTE_ORDER_MARKS = (
    (codecs.BOM_UTF8, "utf-8-sig"),
    (codecs.BOM_UTF32_LE, "utf-32"),
    (codecs.BOM_UTF32_BE, "utf-32"),
    (codecs.BOM_UTF16_LE, "utf-16"),
    (codecs.BOM_UTF16_BE, "utf-16"),
)
_NOT_TEXT = re.compile("[\x00-\x08\x0e-\x1a\x1c-\x1f\ufffd]")
_SNIFFED = 8192


def decode(content: bytes) -> str:
    """The text without its byte order mark. Line ends are left as they are."""
    # DOS tools end a file with Ctrl-Z, and some downloads are padded with NULs.
    text = _text_of(content).lstrip("\ufeff").rstrip("\x00\x1a")
    if not content or (not text.strip() and b"\x00" * 4 not in content):
        raise UserError("The file is empty. Save or download it again.")
    start = text[:_SNIFFED]
    if not start or len(_NOT_TEXT.findall(start)) > max(1, len(start) // 50):
        raise UserError("The file is binary, not text. Save it as text or CSV, and try again.")
    return text.replace("\x00", "")


def _text_of(content: bytes) -> str:
    for mark, encoding in _BYTE_ORDER_MARKS:
        if content.startswith(mark):
            return content.decode(encoding, "replace")
    # In UTF-16 every other byte of mostly Latin text is zero.
    even, odd = content[:_SNIFFED:2].count(0), content[1:_SNIFFED:2].count(0)
    if abs(even - odd) > min(len(content), _SNIFFED) // 4:
        return content.decode("utf-16-be" if even > odd else "utf-16-le", "replace")
    text = content.decode("utf-8", "replace")
    broken = text.count("\ufffd")
    if not broken or broken * 2 < len(text) - len(text.encode("ascii", "ignore")):
        return text  # One cut character does not make a UTF-8 file Windows-1252.
    return content.decode("cp1252", "replace")
