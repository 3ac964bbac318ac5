from datetime import datetime
from itertools import groupby
from typing import Any

from django import template
from django.utils import timezone
from django.utils.html import format_html_join

from briefings.citations import passage_url
from research.comparisons.guidance.outcomes import Cited
from research.comparisons.guidance.track_record import track_record
from research.comparisons.reports.changes import comparisons_of
from research.comparisons.reports.redline import ADDED, REMOVED, SAME, Piece, abridged
from research.models import Change, Company

register = template.Library()
register.filter(abridged)

TAGS = {ADDED: "ins", REMOVED: "del", SAME: "span"}
MOST_CHANGES = 3


@register.filter
def redline(pieces: list[Piece]) -> str:
    runs = ((" " * words.startswith(" "), TAGS[mark], words.lstrip()) for mark, words in pieces)
    return format_html_join("", "{0}<{1}>{2}</{1}>", runs)


@register.filter
def passage(cited: Change | Cited) -> str:
    return passage_url(cited.document_id, cited.span) if cited.document_id else ""


@register.inclusion_tag("briefings/holding_comparisons.html")
def latest_comparisons(company: Company) -> dict[str, Any]:
    """Renders the latest report's changes, and the latest results against guidance."""
    now = timezone.now()
    comparison = next(iter(comparisons_of(company, now)), None)
    leading = comparison.changes.filter(weight__gte=Change.ROUTINE)[:MOST_CHANGES] if comparison else []
    context = promises_context(company, now)
    reported = [outcomes for outcomes in context["periods"] if outcomes[0].is_reported]
    return {
        **context,
        "periods": reported or context["periods"],
        "comparison": comparison,
        "changes": leading,
    }


def promises_context(company: Company, now: datetime) -> dict[str, Any]:
    record = track_record(company, now)
    periods = [list(alike) for _, alike in groupby(record.outcomes, lambda outcome: str(outcome.period))]
    return {"company": company, "record": record, "periods": periods}
