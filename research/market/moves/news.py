"""Names the news that came with a move, or says that none was found."""

from dataclasses import replace
from datetime import datetime, time, timedelta
from textwrap import shorten

from django.db.models import Max, Q

from audit.base.days import NEW_YORK, day_start, new_york_day
from research.findings import Fact, Findings
from research.market.moves.measure import LARGE_PCT, UNUSUAL_SIGMAS
from research.market.moves.record import NOTABLE_PCT, close_of
from research.models import Company, Document
from research.models.documents import about
from research.trading_days import closing_time, last_closed_day

RESULTS_ITEM = "2.02"
OWNERSHIP_FORMS = ("3", "4", "5", "4/A", "144", "13F-HR", "13F-HR/A")
NO_NEWS = "No filing or news was found to explain it."
_DATE_ONLY = time(23, 59, 59)


def name_the_news(findings: Findings, company: Company, as_of: datetime) -> Findings:
    """Adds the news to each move that stands out. Call it once that day's documents are stored."""
    return replace(findings, facts=tuple(with_news(fact, company, as_of) for fact in findings.facts))


def with_news(fact: Fact, company: Company, as_of: datetime) -> Fact:
    """Returns a move's fact with a sentence on its news. Any other fact, or a fund's, is left as it is."""
    if company.is_fund or fact.date is None or not _stands_out(fact):
        return fact
    if fact.topic == "price.extended":
        quoted = datetime.fromtimestamp(fact.values["quoted_at"], NEW_YORK)
        start, end, reported_by = closing_time(last_closed_day(quoted)), quoted, quoted
    else:
        start = closing_time(last_closed_day(day_start(fact.date)))
        end, reported_by = close_of(fact.date), day_start(fact.date + timedelta(days=1))
    news = _news(company, start, min(end, as_of), min(reported_by, as_of))
    return replace(fact, text=f"{fact.text} {news}")


def _stands_out(fact: Fact) -> bool:
    if fact.topic == "price.extended":
        return abs(fact.values["extended_move_pct"]) >= NOTABLE_PCT
    return fact.topic == "price.move" and (
        abs(fact.values["move_sigma"]) > UNUSUAL_SIGMAS or abs(fact.values["net_move_pct"]) >= LARGE_PCT
    )


def _news(company: Company, start: datetime, end: datetime, reported_by: datetime) -> str:
    """A filing counts until `end`. The press explains a move afterwards, so it has until `reported_by`."""
    signals = Q(signals__company=company, signals__superseded=False)
    documents = list(
        Document.objects.filter(about(company), published_at__gte=start, published_at__lte=reported_by)
        .exclude(form__in=OWNERSHIP_FORMS)
        .annotate(weight=Max("signals__importance", filter=signals, default=0.0))
        .only("kind", "title", "publisher", "form", "items", "published_at")
        .order_by("-weight", "published_at", "id")
    )
    own = [each for each in documents if each.kind in Document.OWN_KINDS and _is_out_by(each, end)]
    if any(each.kind != Document.Kind.FILING or RESULTS_ITEM in each.items for each in own):
        return "It came with the company's results."
    if own:
        filed = new_york_day(own[0].published_at or end)
        return f"It came with the company's {f'Form {own[0].form}' if own[0].form else 'filing'} of {filed}."
    if story := next((each for each in documents if each.kind not in Document.OWN_KINDS), None):
        outlet = f" ({story.publisher})" if story.publisher else ""
        return f"In the news that day: “{shorten(story.title, 120, placeholder='…')}”{outlet}."
    return NO_NEWS


def _is_out_by(document: Document, end: datetime) -> bool:
    """A document with a date and no time may have come at any hour of it."""
    published = (document.published_at or end).astimezone(NEW_YORK)
    return published <= end or published.time() == _DATE_ONLY
