"""Names the news that came with a move, or says that none was found."""

from dataclasses import dataclass, replace
from datetime import datetime, time, timedelta
from textwrap import shorten

from django.db.models import Max, Q

from audit.base.days import NEW_YORK, day_start
from research.documents.announcements import headline_of, reports_results
from research.documents.citations import credit_of, quotable
from research.events.kinds import RESULTS_ITEM
from research.findings import Fact, Findings
from research.market.moves.measure import LARGE_PCT, UNUSUAL_SIGMAS
from research.market.moves.record import NOTABLE_PCT, close_of
from research.models import Company, Document, ListedFiling
from research.models.documents import about
from research.sec.listing import WITH_A_SUBJECT
from research.trading_days import closing_time, last_closed_day

OWNERSHIP_FORMS = ("3", "4", "5", "4/A", "144", "13F-HR", "13F-HR/A")
_DATE_ONLY = time(23, 59, 59)


@dataclass(frozen=True)
class MoveNews:
    sentence: str
    short: str
    """To follow a headline."""

    def added_to(self, fact: Fact) -> Fact:
        return replace(fact, text=f"{fact.text} {self.sentence}")


NO_NEWS = MoveNews("No filing or news was found to explain it.", "no news found")


def add_news(findings: Findings, company: Company, as_of: datetime) -> Findings:
    """Adds the news to each move that stands out. Call it once that day's documents are stored."""
    facts = (
        news.added_to(fact) if (news := news_of(fact, company, as_of)) else fact for fact in findings.facts
    )
    return replace(findings, facts=tuple(facts))


def news_of(fact: Fact, company: Company, as_of: datetime) -> MoveNews | None:
    """Returns the news of a move's day. An ordinary move, a fund's, or any other fact needs none."""
    if company.is_fund or fact.date is None or not _stands_out(fact):
        return None
    if fact.topic == "price.extended":
        quoted = datetime.fromtimestamp(fact.values["quoted_at"], NEW_YORK)
        start, end, reported_by = closing_time(last_closed_day(quoted)), quoted, quoted
    else:
        start = closing_time(last_closed_day(day_start(fact.date)))
        end, reported_by = close_of(fact.date), day_start(fact.date + timedelta(days=1))
    return _news(company, start, min(end, as_of), min(reported_by, as_of))


def _stands_out(fact: Fact) -> bool:
    if fact.topic == "price.extended":
        return abs(fact.values["extended_move_pct"]) >= NOTABLE_PCT
    return fact.topic == "price.move" and (
        abs(fact.values["move_sigma"]) > UNUSUAL_SIGMAS or abs(fact.values["net_move_pct"]) >= LARGE_PCT
    )


def _news(company: Company, start: datetime, end: datetime, reported_by: datetime) -> MoveNews:
    """A filing counts until `end`. The press explains a move afterwards, so it has until `reported_by`."""
    signals = Q(signals__company=company, signals__superseded=False)
    documents = list(
        Document.objects.filter(about(company), published_at__gte=start, published_at__lte=reported_by)
        .exclude(form__in=OWNERSHIP_FORMS)
        .annotate(weight=Max("signals__importance", filter=signals, default=0.0))
        .defer("text", "parts")
        .order_by("-weight", "published_at", "id")
    )
    own = [each for each in documents if each.kind in Document.OWN_KINDS and _is_out_by(each, end)]
    listed = ListedFiling.objects.filter(company=company, accepted_at__range=(start, end)).order_by(
        "accepted_at"
    )
    filings: list[Document | ListedFiling] = [*own, *listed]
    if any(map(reports_results, own)) or any(RESULTS_ITEM in each.items for each in filings):
        return MoveNews("It came with the company's results.", "after its results")
    for announcement in (each for each in own if each.kind != Document.Kind.FILING):
        if headline := headline_of(announcement):
            return _quoting(headline, "")
    if schedule := next((each for each in own if each.form.removesuffix("/A") in WITH_A_SUBJECT), None):
        filed = f"Form {schedule.form} was filed"  # As a rule by a holder or a bidder.
        return MoveNews(f"It came as {filed} on the company.", filed)
    if filings:
        form = next(
            (f"Form {each.form}" for each in filings if each.form and "EX-" not in each.form), "a document"
        )
        return MoveNews(f"It came as the company filed {form}.", f"it filed {form}")
    if story := next((each for each in documents if each.kind not in Document.OWN_KINDS), None):
        return _quoting(quotable(story.title, story, company.name), credit_of(story))
    return NO_NEWS


def _quoting(headline: str, credit: str) -> MoveNews:
    outlet = f" ({credit})" if credit else ""
    whole, short = (shorten(headline, width, placeholder="…") for width in (120, 70))
    return MoveNews(f"In the news that day: “{whole}”{outlet}.", f"“{short}”{outlet}")


def _is_out_by(document: Document, end: datetime) -> bool:
    """A document with a date and no time may have come at any hour of it."""
    published = (document.published_at or end).astimezone(NEW_YORK)
    return published <= end or published.time() == _DATE_ONLY
