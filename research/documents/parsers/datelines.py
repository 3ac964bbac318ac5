"""Finds an article's publication date, and rejects implausible ones."""

import re
from datetime import UTC, datetime, timedelta

from django.utils import timezone

from research.documents.dates import first_date, public_if_past

CLOCK_ERROR = timedelta(hours=1)

# A date in a sentence is when something happened, or will: not when it was written.
_SENTENCE = re.compile(r"\b(?:end(?:ed|ing)|as of|since|until|due|will|was|is|from|in)\b|[a-z\d]\.$", re.I)


def believed(claimed: datetime | None) -> datetime | None:
    """Returns the claimed time, capped at now; None if it is further ahead than a fast clock explains."""
    if claimed is None:
        return None
    claimed, now = claimed if claimed.tzinfo else claimed.replace(tzinfo=UTC), timezone.now()
    return min(claimed, now) if claimed <= now + CLOCK_ERROR else None


def written_date(text: str) -> datetime | None:
    return public_if_past(first_date(text))


def dateline(text: str) -> datetime | None:
    """The date in a masthead or byline: a short line near the top that is not a sentence."""
    lines = (line for line in text.split("\n", 8)[:8] if len(line) <= 80 and not _SENTENCE.search(line))
    return next(filter(None, map(written_date, lines)), None)
