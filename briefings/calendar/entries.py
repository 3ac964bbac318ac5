"""Gathers the holdings' coming dates from stored quotes and documents. Only `refresh_dates` fetches."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace
from datetime import date, datetime, timedelta

from audit.base.days import new_york_day
from research.documents.announcements import reports_results
from research.documents.citations import quotable, source_of
from research.documents.schedule import Schedule, Standing
from research.documents.upcoming import read_dates, schedules_of
from research.financials.consensus import refresh_estimates
from research.market import snapshots
from research.market.types import Quote, Ratios
from research.market.yahoo import SOURCE
from research.models import Company, Document

RESULTS, EX_DIVIDEND, DIVIDEND_RECORD = "results", "ex_dividend", "dividend_record"
LABELS = {
    RESULTS: "results",
    EX_DIVIDEND: "ex-dividend",
    DIVIDEND_RECORD: "dividend record date",
    "vote": "meeting or vote",
    "trial": "trial or hearing",
    "decision": "decision due",
    "investor_day": "investor day",
    "closing": "deal takes effect",
    "effective": "change takes effect",
    "deadline": "deadline",
    "announcement": "announcement due",
}
OLDEST_SNAPSHOT = timedelta(days=100)
SAME_RESULTS = timedelta(days=30)
A_QUARTER = timedelta(days=70)
"""The least time between two quarters' results."""
SAME_DIVIDEND = timedelta(days=4)


@dataclass(frozen=True)
class Entry:
    date: date
    ticker: str
    kind: str
    text: str
    """Written by code, or a document's own sentence."""
    source: str
    estimated: bool = False
    """Yahoo's guess, a date that is only expected, or someone else's word for it."""
    document: int | None = None
    span: tuple[int, int] | None = None
    occasion: str = ""
    """Tells it from the holding's others of its kind, and stays when the date moves."""

    @property
    def label(self) -> str:
        if not self.estimated:
            return LABELS[self.kind]
        return f"{LABELS[self.kind]} ({'tentative' if self.document else 'estimated'})"


def calendar(now: datetime, until: date = date.max) -> list[Entry]:
    """Returns every holding's dates from today to `until`, the nearest first."""
    today, companies = new_york_day(now), list(Company.objects.filter(holding__isnull=False, is_fund=False))
    schedules = schedules_of(companies, now)
    quotes = snapshots.latest_of_each(companies, Quote, now, OLDEST_SNAPSHOT)
    ratios = snapshots.latest_of_each(companies, Ratios, now, OLDEST_SNAPSHOT)
    releases = Document.objects.filter(
        kind=Document.Kind.RELEASE, published_at__range=(now - SAME_RESULTS, now)
    )
    results = releases.filter(
        pk__in=[each.pk for each in releases.defer("text", "parts") if reports_results(each)]
    )
    released = dict(results.order_by("published_at").values_list("companies", "published_at"))
    entries: list[Entry] = []
    for company in companies:
        pk, last_release = company.pk, released.get(company.pk)
        reported = new_york_day(last_release) if last_release else date.min
        by_kind = schedules[pk]
        entries += _results(company, by_kind.pop(RESULTS, Schedule()), quotes.get(pk), reported, today)
        entries += _others(company, by_kind, ratios[pk][1].ex_dividend if pk in ratios else None)
    coming = (entry for entry in entries if today <= entry.date <= until)
    return sorted(coming, key=lambda entry: (entry.date, list(LABELS).index(entry.kind), entry.ticker))


def _results(
    company: Company, schedule: Schedule, yahoos: tuple[date, Quote] | None, reported: date, today: date
) -> Iterator[Entry]:
    """Yields the next results' date: the one announced last, or else an estimate.

    A date that the company only expects displaces no other, and stands beside it.
    """

    def is_awaited(said_on: date, day: date) -> bool:
        # Results that came after the date was given, and shortly before it, were the ones that it meant.
        return day >= today and (reported <= said_on or reported < day - SAME_RESULTS)

    quoted = [each for each in schedule.dates.values() if is_awaited(each.said.published, each.day)]
    firm = [(each.said.published, _quoted(company, each)) for each in quoted if each.is_plain]
    if (
        yahoos
        and (entry := _yahoos_results(company, yahoos[1], schedule))
        and is_awaited(yahoos[0], entry.date)
    ):
        firm.append((yahoos[0], entry))
    unsure = [each for each in quoted if not each.is_plain and (each.is_own or not firm)]
    expected = _next_of([(each.said.published, _quoted(company, each)) for each in unsure])
    if not (best := _next_of(firm) or expected):
        return
    yield replace(best, occasion=f"{best.date.year}Q{(best.date.month + 2) // 3}")
    if expected and expected.date != best.date:
        yield expected


def _next_of(said: list[tuple[date, Entry]]) -> Entry | None:
    """Picks the next results' date: a sure one, or else a quoted one, and of equals the latest said."""
    if not said:
        return None
    sure = [entry.date for _, entry in said if not entry.estimated]
    nearest = min(entry.date for _, entry in said)
    if sure and min(sure) - nearest < A_QUARTER:
        nearest = min(sure)

    def rank(rival: tuple[date, Entry]) -> tuple[bool, bool, date]:
        said_on, entry = rival
        return not entry.estimated, entry.estimated and bool(entry.document), said_on

    return max((rival for rival in said if rival[1].date - nearest <= SAME_RESULTS), key=rank)[1]


def _yahoos_results(company: Company, quote: Quote, schedule: Schedule) -> Entry | None:
    """Yahoo may keep a date for days after the company has put it off."""
    if not (day := quote.next_earnings) or day in schedule.called_off:
        return None
    put_off = schedule.put_off_on
    estimated = quote.next_earnings_is_estimate or bool(put_off and day - put_off <= SAME_RESULTS)
    text = f"{company.ticker} is {'estimated' if estimated else 'scheduled'} to report its results."
    return Entry(day, company.ticker, RESULTS, text, SOURCE, estimated)


def _others(company: Company, by_kind: Mapping[str, Schedule], ex_date: date | None) -> Iterator[Entry]:
    if ex_date:
        text = f"{company.ticker} goes ex-dividend."
        yield Entry(ex_date, company.ticker, EX_DIVIDEND, text, SOURCE, occasion=str(ex_date))
    for kind, schedule in by_kind.items():
        is_dividend = kind in (EX_DIVIDEND, DIVIDEND_RECORD)
        for each in schedule.dates.values():
            if not (is_dividend and ex_date and abs(each.day - ex_date) <= SAME_DIVIDEND):
                yield _quoted(company, each)


def _quoted(company: Company, standing: Standing) -> Entry:
    document, quote = standing.said.document, standing.term.quote
    return Entry(
        date=standing.day,
        ticker=company.ticker,
        kind=standing.kind,
        text=f"“{quotable(quote.words, document)}”",
        source=f"{source_of(document, '')}, {standing.said.published}",
        estimated=not standing.is_sure,
        document=document.pk,
        span=quote.span,
        occasion=str(standing.first_day),
    )


def refresh_dates(now: datetime) -> list[str]:
    """Returns a line for each reason why dates may be missing or old."""
    unchecked: dict[str, list[str]] = {}
    for company in Company.objects.filter(holding__isnull=False, is_fund=False):
        read_dates(now, company)
        if failure := refresh_estimates(company):
            unchecked.setdefault(str(failure), []).append(company.ticker)
    return [f"Dates may be missing for {', '.join(tickers)}: {why}" for why, tickers in unchecked.items()]
