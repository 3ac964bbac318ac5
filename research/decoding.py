"""Turns a saved file into text, whichever program wrote it."""

import re

from audit.base.errors import UserError

ENCODINGS = ("utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32", "cp1252")
_NOT_TEXT = re.compile("[\x00-\x08\x0e-\x1a\x1c-\x1f\ufffd]")
_SNIFFED = 8192


def decode(content: bytes) -> str:
    """Returns the text without its byte order mark. Line ends are left as they are."""
    import chardet

    encoding = chardet.detect(content, max_bytes=len(content) + 1, include_encodings=ENCODINGS)["encoding"]
    # DOS tools end a file with Ctrl-Z, and some downloads are padded with NULs.
    text = content.decode(encoding or "utf-8", "replace").lstrip("\ufeff").rstrip("\x00\x1a")
    if not content or (not text.strip() and b"\x00" * 4 not in content):
        raise UserError("The file is empty. Save or download it again.")
    start = text[:_SNIFFED]
    if not start or len(_NOT_TEXT.findall(start)) > max(1, len(start) // 50):
        raise UserError("The file is binary, not text. Save it as text or CSV, and try again.")
    return text.replace("\x00", "")
