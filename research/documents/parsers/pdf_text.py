"""Extracts a PDF's text in a child process with resource limits.

PDFium unpacks a whole page before its text can be counted, so a small file can ask for any amount of memory.
The child runs this file by its path, and imports nothing else of ours.
"""

import json
import re
import resource
import subprocess
import sys
from contextlib import closing
from dataclasses import asdict, dataclass, field
from typing import Any

MAX_PAGES = 1000
MAX_MEMORY_MB = 400
MAX_SECONDS = 60
MAX_PLACED_WORDS = 200_000
MAX_WORDS_A_PAGE = 5_000
_ENDS_IN_A_FIGURE = re.compile(r"[\d)%—] *\r?$", re.M)


@dataclass
class PdfText:
    pages: list[str] = field(default_factory=list)
    words: list[list[list]] = field(default_factory=list)
    """For each page that may hold a table, each word's text, left, right, bottom and top."""
    about: dict[str, str] = field(default_factory=dict)
    problem: str = ""
    """To follow the file's name."""


def text_of(content: bytes, most_characters: int) -> PdfText:
    """Extracts the PDF's text, stopping at the first page that takes it past `most_characters`."""
    command = [sys.executable, "-P", __file__, str(most_characters)]
    try:
        child = subprocess.run(command, input=content, capture_output=True, timeout=MAX_SECONDS, check=True)
    except subprocess.TimeoutExpired:
        return PdfText(problem=f"took more than {MAX_SECONDS} s to unpack. Split it, or save it as text.")
    except subprocess.CalledProcessError:
        return PdfText(problem=f"could not be unpacked in {MAX_MEMORY_MB} MB. Save it again, or as text.")
    return PdfText(**json.loads(child.stdout))


def _extract(content: bytes, most_characters: int) -> PdfText:
    import pypdfium2

    try:
        with closing(pypdfium2.PdfDocument(content)) as pdf:
            if len(pdf) > MAX_PAGES:
                return PdfText(problem=f"has more than {MAX_PAGES} pages. Split it.")
            found = PdfText(about=pdf.get_metadata_dict())
            for page in pdf:
                with closing(page):
                    text_page = page.get_textpage()
                    found.pages.append(text_page.get_text_range())
                    if sum(map(len, found.words)) < MAX_PLACED_WORDS:
                        found.words.append(_placed_words(text_page, found.pages[-1]))
                if sum(map(len, found.pages)) > most_characters:
                    break
            return found
    except pypdfium2.PdfiumError as error:
        if "password" in str(error).lower():
            return PdfText(problem="is locked with a password. Save a copy without one.")
        return PdfText(problem="seems damaged. Save or download it again.")


def _placed_words(text_page: Any, text: str) -> list[list]:
    from pypdfium2 import PdfiumError, raw

    words = list(re.finditer(r"\S+", text))
    has_wide_characters = len(text.encode("utf-16-le", "replace")) != 2 * len(text)  # They shift the indexes.
    if has_wide_characters or len(words) > MAX_WORDS_A_PAGE or len(_ENDS_IN_A_FIGURE.findall(text)) < 2:
        return []

    def box(index: int) -> tuple[float, float, float, float]:
        return text_page.get_charbox(raw.FPDFText_GetCharIndexFromTextIndex(text_page, index), loose=True)

    placed = []
    try:
        for word in words:
            (left, bottom, _, top), (_, _, right, _) = box(word.start()), box(word.end() - 1)
            # A word that is hyphenated at a line's end finishes to the left of where it began.
            placed.append([word[0], left, max(right, left + 1), bottom, top])
        is_upright = raw.FPDFText_GetCharAngle(text_page, text_page.count_chars() // 2) < 0.5
    except PdfiumError:
        return []
    return placed if is_upright else []


def _lower_limit(kind: int, most: int) -> None:
    current = resource.getrlimit(kind)[0]
    if current == resource.RLIM_INFINITY or current > most:
        resource.setrlimit(kind, (most, most))


if __name__ == "__main__":
    _lower_limit(resource.RLIMIT_DATA, MAX_MEMORY_MB * 10**6)
    _lower_limit(resource.RLIMIT_CORE, 0)
    json.dump(asdict(_extract(sys.stdin.buffer.read(), int(sys.argv[1]))), sys.stdout)
