"""Turns repeated Noise ratings into an offer to be interrupted less. Nothing changes until it is taken."""

from collections import Counter
from dataclasses import dataclass
from datetime import date, datetime, timedelta

from audit.base.days import new_york_day
from briefings.models import Feedback
from debate.decisions.events import ALWAYS_THROUGH, Sensitivity
from debate.decisions.stories import RESULTS
from debate.inputs.attention import sensitivity_of
from debate.models import AttentionSetting
from research.models import Company

FOR_ONE_HOLDING, FOR_ALL = 2, 3
"""Noise ratings of one kind in a row that lead to an offer. The second counts holdings."""
REMEMBERED = timedelta(days=200)
"""Long enough for two quarters' results."""
MUTE = timedelta(days=30)
KINDS = {
    "price_move": "price moves",
    "extended_move": "price moves",
    "slide": "price moves",
    "earnings": "results",
    "call": "results",
    "results": "results",
    "report": "periodic reports",
    "filing": "8-K filings",
    "options": "options activity",
}


@dataclass(frozen=True)
class Offer:
    company: Company | None
    """None for all holdings."""
    about: str
    count: int
    sensitivity: str = ""
    """The lower one to change to. If none would help, a mute is offered."""
    mute_until: date | None = None


def noise_offers(now: datetime) -> list[Offer]:
    """Returns the offers that the ratings since each setting last changed support, the overall one first."""
    changed: dict[int | None, datetime] = dict(AttentionSetting.objects.values_list("company", "changed_at"))
    ratings = Feedback.objects.filter(
        given_at__gte=now - REMEMBERED, briefing__debate__company__holding__isnull=False
    ).select_related("briefing__debate__company")
    runs: Counter[tuple[Company, str]] = Counter()
    noisy: dict[str, set[Company]] = {}
    for feedback in ratings.order_by("given_at"):
        debate = feedback.briefing.debate
        kinds = [event["kind"] for event in debate.events]
        if not kinds or ALWAYS_THROUGH & set(kinds):
            continue
        about = KINDS.get(kinds[0], f"{kinds[0]} news")
        if feedback.rating == Feedback.Rating.USEFUL:
            runs[debate.company, about], noisy[about] = 0, set()
            continue
        runs[debate.company, about] += feedback.given_at > changed.get(debate.company_id, now - REMEMBERED)
        if feedback.given_at > changed.get(None, now - REMEMBERED) and kinds[0] not in RESULTS:
            noisy.setdefault(about, set()).add(debate.company)

    offers: dict[Company | None, Offer] = {}
    for about, companies in noisy.items():
        if len(companies) >= FOR_ALL and (lower := _lower(None)):
            offers[None] = Offer(None, about, len(companies), lower)
    for (company, about), count in runs.items():
        if count >= FOR_ONE_HOLDING:
            lower = (
                "" if about == KINDS["earnings"] else _lower(company)
            )  # Results interrupt at any sensitivity.
            offers[company] = Offer(company, about, count, lower, None if lower else new_york_day(now) + MUTE)
    return list(offers.values())


def _lower(company: Company | None) -> str:
    order = list(Sensitivity)
    place = order.index(sensitivity_of(company))
    return order[place - 1] if place else ""
