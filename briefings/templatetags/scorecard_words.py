from django import template
from django.utils.html import format_html

from briefings.scorecard import wording
from briefings.scorecard.calls import Call
from briefings.scorecard.spans import Span
from briefings.scorecard.tally import Bet

register = template.Library()
register.filter("hits", wording.hits)
register.filter("details", wording.details)
register.filter("excess", wording.excess)


@register.simple_tag
def call_result(call: Call, span: Span) -> str:
    """Shows a scored call as a hit or a miss, so that a right bearish call does not read as a loss."""
    if span.status != "scored":
        return span.status
    gain = Bet(call.ticker, call.verdict.direction, span).gain_pct
    tone, word = ("good", "Hit") if gain > 0 else ("bad", "Miss")
    return format_html('<strong class="toned {}">{}</strong> {}', tone, word, f"{gain:+z.1f}")
