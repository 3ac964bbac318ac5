from typing import Any

from django import template
from django.utils import timezone
from django.utils.html import format_html_join

from briefings.views.citations import passage_url
from briefings.views.comparisons import promises_context
from research.comparisons.guidance.outcomes import Cited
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
    """The latest report's changes, and the latest results against their promises."""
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
