"""The parts of a page that show events, and that change how readily a holding interrupts."""

from typing import Any

from django import template
from django.utils import timezone

from audit.base.days import new_york_day
from briefings.attention import lines
from briefings.attention.noise import noise_offers
from debate.decisions.events import Sensitivity
from debate.inputs import attention
from research.models import Company

register = template.Library()
register.filter("stories", lines.stories_of)
register.filter("alone", lambda event: lines.stories_of([event])[0])
register.filter("life", lines.life_of)


@register.inclusion_tag("briefings/noise_offer.html", takes_context=True)
def noise_offer(context: template.Context, company: Company | None = None) -> dict[str, Any]:
    """Shows the owner the offers that concern one holding or, on Today, all of them."""
    offers = noise_offers(timezone.now()) if context["user"].is_superuser else []
    shown = [offer for offer in offers if not company or offer.company in (None, company)]
    return {"offers": shown, "on_today": not company}


@register.inclusion_tag("briefings/attention.html", takes_context=True)
def attention_card(context: template.Context, company: Company) -> dict[str, Any]:
    today, until = new_york_day(timezone.now()), attention.muted_until(company)
    return {
        "company": company,
        "is_owner": context["user"].is_superuser,
        "own": attention.own_sensitivity(company),
        "overall": attention.sensitivity_of(None),
        "choices": [choice.value for choice in Sensitivity],
        "muted_until": until if until and until >= today else None,
        "today": today,
    }
