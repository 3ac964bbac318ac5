from dataclasses import dataclass
from datetime import datetime
from itertools import groupby
from typing import Any

from django.core.paginator import Paginator
from django.db.models.functions import Coalesce
from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, render
from django.utils import timezone

from audit.base.days import new_york_day
from audit.base.errors import UserError
from briefings.attention.receipts import mark_shown
from briefings.citations import passage_url
from briefings.holding_status import STILL_DEBATING, holding_statuses
from briefings.models import Briefing, Delivery
from briefings.views.charts import Mark
from briefings.views.holding_charts import band_layout, small_chart
from briefings.views.holding_story import Chapter, story_so_far
from briefings.views.prices import SPAN, reports, stored_prices
from debate.decisions.outcomes import Outcome
from debate.models import Check, HoldingEvent
from research.analysis.trends import trends_of
from research.analysis.valuation import valuation_of
from research.financials.accounts import accounts_of
from research.financials.as_of import figures_as_of
from research.financials.dividend import dividend_of
from research.models import Company, Signal
from research.portfolio.income import income_of
from research.portfolio.positions import valuations
from research.tickers import normalize_ticker

CHECKS_A_PAGE = 60
MOST_LISTED = 10
MOST_EVENTS = 20
RECENT_SIGNALS = 150
AT_THE_JUDGE = {
    Outcome.BRIEFED: "Passed both gates",
    Outcome.HELD_BACK: "Stopped by the judge",
    Outcome.UNJUDGED: "No judge heard it",
}


@dataclass(frozen=True)
class Look:
    """A run of checks that all ended the same way."""

    check: Check
    times: int
    since: datetime
    outcome: str
    stopped_by: str
    reason: str
    briefing: Briefing | None
    deliveries: list[Delivery]


def show(request: HttpRequest, ticker: str) -> HttpResponse:
    try:
        company = get_object_or_404(
            Company.objects.select_related("holding"), ticker=normalize_ticker(ticker)
        )
    except UserError:
        raise Http404 from None
    now = timezone.now()
    briefings = Briefing.objects.filter(debate__company=company).select_related("debate__verdict")
    checks = Check.objects.filter(company=company, historical=False).order_by("-as_of", "-id")
    page = Paginator(checks.select_related("debate__briefing", "debate__verdict"), CHECKS_A_PAGE).get_page(
        request.GET.get("page")
    )
    told = briefings.filter(outcome=Outcome.BRIEFED, debate__historical=False, created_at__gte=now - SPAN)
    chapters = story_so_far(company, now)
    events = [Mark(new_york_day(b.debate.as_of), f"Briefed: {b.call}", b.get_absolute_url()) for b in told]
    documents = company.documents.defer("text", "parts").order_by(
        Coalesce("published_at", "fetched_at").desc()
    )
    happened = list(company.events.select_related("debate__briefing").order_by("-at", "-id")[:MOST_EVENTS])
    listed = list(briefings.order_by("-pk")[:MOST_LISTED])
    context = {
        "company": company,
        "standing": next(
            (row for row in holding_statuses(now, until_read=True) if row.company == company), None
        ),
        "prices": stored_prices(company, now, [*_marks(company, chapters, now), *events]),
        "chapters": chapters,
        **_analysis(company, now),
        "briefings": listed,
        "page": page,
        "events": happened,
        "looks": _looks(list(page)),
        "signals": [(s, passage_url(s.document_id, (s.start, s.end))) for s in _signals(company)],
        "documents": documents[:MOST_LISTED],
    }
    response = render(request, "briefings/holding.html", context)
    if request.user.is_superuser and request.method == "GET":
        shown = {*happened, *(event for chapter in chapters for event in chapter.events)}
        mark_shown([event for event in shown if not event.set_aside], HoldingEvent.ToldBy.PAGE, calls=listed)
    return response


def _marks(company: Company, chapters: list[Chapter], now: datetime) -> list[Mark]:
    """Returns a mark for each story, and for each of the company's reports that is part of none."""
    told = {event.evidence["document_id"] for chapter in chapters for event in chapter.events}
    return [
        *(Mark(each.story.day, each.story.sentence, each.story.source_path or "#story") for each in chapters),
        *(mark for document, mark in reports(company, now).items() if document not in told),
    ]


def _analysis(company: Company, now: datetime) -> dict[str, Any]:
    accounts = accounts_of(figures_as_of(company, now))
    valuation, trends = valuation_of(accounts), trends_of(accounts)
    income = None
    if (dividend := dividend_of(accounts.figures)) and dividend.is_payer:
        held = [row for row in valuations(now) if row.ticker == company.ticker]
        income = next(iter(income_of(held, now).payers), None)
    return {
        "valuation": valuation,
        "bands": [band_layout(row) for row in valuation.rows],
        "income": income,
        "trends": trends,
        "small_charts": [small_chart(trend) for trend in trends.series],
    }


def _signals(company: Company) -> list[Signal]:
    """Returns the most important recent signals, so that one long report's details do not fill the list."""
    newest = (
        company.signals.filter(superseded=False, change=None)
        .select_related("document")
        .defer("document__text", "document__parts")
        .order_by(Coalesce("document__published_at", "document__fetched_at").desc(), "-importance")
    )
    return sorted(newest[:RECENT_SIGNALS], key=lambda signal: -signal.importance)[:MOST_LISTED]


def _looks(checks: list[Check]) -> list[Look]:
    deliveries = list(Delivery.objects.filter(briefing__debate__in=[check.debate_id for check in checks]))
    looks = []
    for _, alike in groupby(checks, lambda check: (check.outcome, check.reason, check.debate_id, check.gaps)):
        check, *earlier = alike
        briefing = getattr(check.debate, "briefing", None)
        since = earlier[-1].as_of if earlier else check.as_of
        pushes = [delivery for delivery in deliveries if briefing and delivery.briefing_id == briefing.pk]
        looks.append(Look(check, 1 + len(earlier), since, *_ending(check, briefing), briefing, pushes))
    return looks


def _ending(check: Check, briefing: Briefing | None) -> tuple[str, str, str]:
    """The outcome, the step that it stopped at, and why."""
    if not check.debate:
        return check.outcome, "Not debated", check.reason
    if not briefing:
        return Outcome.NOT_CHECKED, "Being debated", STILL_DEBATING
    if not check.debate.verdict.passes:
        return briefing.outcome, "Stopped by the rulebook", briefing.reason
    return briefing.outcome, AT_THE_JUDGE[Outcome(briefing.outcome)], briefing.reason
