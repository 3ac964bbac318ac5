"""Stores daily prices and keeps them current. Every series that it hands out has passed `checks.check`."""

from collections.abc import Iterable, Sequence
from dataclasses import fields, replace
from datetime import date, datetime, timedelta
from functools import partial
from itertools import groupby, pairwise
from operator import itemgetter
from typing import Any

from django.conf import settings
from django.db import transaction
from django.db.models import F, FloatField, Q, Window
from django.db.models.functions import Cast, Lag
from django.utils import timezone

from audit.base.days import new_york_day
from audit.base.memo import remembered
from audit.base.threads import ahead
from audit.log import record
from research.errors import SourceError, UnknownSymbol
from research.findings import Findings
from research.market import checks, price_facts, series, yahoo
from research.market.history import History
from research.market.moves.extended import extended_findings
from research.market.moves.measure import SECTOR_FUNDS, measure_moves
from research.market.services import Service, refresh_from_any
from research.market.splits import follow_splits
from research.market.types import QUOTED, SERVICES, Bar
from research.models import Company, LastFetch, PriceBar
from research.sec.ticker_changes import why_unpriced
from research.tickers import BENCHMARK
from research.trading_days import closing_time, fresh_since, last_closed_day, shift

# A file's closes are often adjusted for dividends, and Alpaca's bars name no dividend or split.
TRUST = {"yahoo": 3, "alpaca": 2, QUOTED: 1}
# Long enough to hold any split since the oldest quarter that a trailing year needs.
HISTORY = timedelta(days=500)
FIVE_YEARS = timedelta(days=1826)
"""How far back a company's valuation is compared."""
ASK_AGAIN = timedelta(minutes=15)
CONTEXT = timedelta(days=45)
"""The checks judge a day by the weeks before it."""
_FIELDS = [field.name for field in fields(Bar) if field.name not in ("possible_split", "dividend_in_doubt")]


def price_findings(company: Company, as_of: datetime) -> Findings:
    """Returns the price Findings. There is a `price.last` fact only if the price check succeeded."""
    failure = refresh_prices(company, as_of)
    bars, gaps = bars_as_of(company, as_of)
    session, since = last_closed_day(as_of), new_york_day(fresh_since(as_of))
    cause = f". {failure}" if failure else ""
    stopped = not bars or bars[-1].date < since
    # A ticker that once had prices, and that the service now denies or has stopped updating.
    gone = isinstance(failure, UnknownSymbol) or (stopped and not failure)
    if (
        gone
        and (bars or company.cik)
        and session == last_closed_day(timezone.now())
        and (advice := why_unpriced(company))
    ):
        cause = f"{cause or '.'} {advice}"
    if stopped:
        last = last_close(company, as_of)
        problem = f"the last close is from {last.date}, too old to use" if last else "none are stored"
        return Findings(gaps=(*gaps, f"Prices: {problem}{cause}"))

    stock = History(company.ticker, company.currency, bars, company.is_fund)
    current = bars[-1].date == session
    if not current:
        gaps += (f"Prices: there is no close for {session}, and the latest is from {bars[-1].date}{cause}",)
    last_price = (price_facts.last_price(stock),) if current or not failure else ()
    market = _benchmark(company, as_of)
    sectors: dict[str, History] = {}
    if any(move.stands_out for move in measure_moves(stock, market, (), since)):
        refresh_sector_funds(as_of)
        sectors = stored_histories(SECTOR_FUNDS, session - HISTORY, session)
    described = price_facts.describe(stock, market, since, list(sectors.values()))
    return Findings(last_price, gaps) + described + extended_findings(company, as_of)


def refresh_prices(company: Company, as_of: datetime) -> SourceError | None:
    """Fetches and stores daily prices, unless Yahoo's bar for the last finished session is stored."""
    now = timezone.now()
    session = last_closed_day(min(as_of, now))
    if _source_on(company, session) == "yahoo":
        return None

    max_age = min(ASK_AGAIN, now - closing_time(session))
    return _fetch_prices("prices", company, _first_wanted(company, session), max_age)


def _first_wanted(company: Company, session: date) -> date:
    """A company's five years come with its daily request, until they are stored."""
    # A little short, so that Yahoo's period of five years covers it.
    long_ago = session - FIVE_YEARS + timedelta(days=10)
    if company.is_fund or company.pricebar_set.filter(date__lte=long_ago, source__in=SERVICES).exists():
        return session - HISTORY
    return long_ago


def refresh_all_prices(companies: Sequence[Company], as_of: datetime, at_once: int) -> None:
    """Fetches SPY's prices and the companies'. A failure is left for `price_findings` to meet and report."""
    if not settings.FINAGENT_OFFLINE:
        list(ahead(partial(refresh_prices, as_of=as_of), [reference_fund(BENCHMARK), *companies], at_once))


def refresh_history(company: Company, since: date) -> SourceError | None:
    """Fetches prices as far back as `since`, at most once a day."""
    return _fetch_prices(f"prices from {since:%Y-%m}", company, since, timedelta(days=1))


def _fetch_prices(kind: str, company: Company, since: date, max_age: timedelta) -> SourceError | None:
    session = last_closed_day(timezone.now())

    def fetch(service: Service) -> dict[str, Any]:
        chart = service.daily_bars(company.ticker, since)
        company.currency = chart.currency
        company.save(update_fields=["currency"])
        quoted = chart.quoted if chart.quoted and chart.quoted.date <= session else None
        bars = checks.against_quote(chart.bars, quoted, chart.currency)
        changed = store_bars(company, [bar for bar in bars if bar.source != QUOTED], service.SERVICE.lower())
        if bars and bars[-1].source == QUOTED:
            changed += store_bars(company, bars[-1:], QUOTED)
        return {"bars": len(bars), "changed": changed, "latest": [_columns(bar) for bar in bars[-5:]]}

    def has_hole() -> bool:
        if company.currency != "USD":  # Alpaca has no others.
            return False
        bars = bars_as_traded(company, shift(session, -5), session)
        days = {bar.date for bar in bars if bar.source in SERVICES}
        return not days >= {shift(session, -back) for back in range(5)}

    return refresh_from_any(kind, company.ticker, fetch, max_age, has_hole)


def _source_on(company: Company, day: date) -> str:
    return next((bar.source for bar in bars_as_traded(company, day, day)), "")


def refresh_sector_funds(as_of: datetime) -> None:
    """Fetches the sector funds: one request each a day at most, shared by all holdings.

    A move can be judged without them, so the first failure ends the attempt, and is no gap.
    """
    if settings.FINAGENT_OFFLINE:
        return
    tried = LastFetch.objects.filter(kind="prices", subject__in=SECTOR_FUNDS, service=yahoo.SERVICE)
    if tried.filter(attempted_at__gte=timezone.now() - ASK_AGAIN).exclude(error="").exists():
        return
    for ticker in SECTOR_FUNDS:
        if refresh_prices(reference_fund(ticker), as_of):
            return


def stored_histories(tickers: Iterable[str], first: date, last: date) -> dict[str, History]:
    """Returns the stored series of those tickers that have one, at today's share count. Fetches nothing."""
    companies = Company.objects.filter(ticker__in=list(tickers)).in_bulk()
    rows = PriceBar.objects.filter(company__in=companies, date__range=(first - CONTEXT, last))
    histories = {}
    for pk, own in groupby(
        rows.order_by("company_id", "date").values_list("company", *_FIELDS), itemgetter(0)
    ):
        company = companies[pk]
        believed, _ = checks.check([Bar(*row[1:]) for row in own], company.currency)
        if bars := [bar for bar in believed if bar.date >= first]:
            histories[company.ticker] = History(company.ticker, company.currency, bars, company.is_fund)
    return dict(sorted(histories.items()))


def suspect_holdings(first: date, last: date) -> set[str]:
    """Returns the few holdings whose closes a check could doubt, so that the others need not be loaded."""
    rows = PriceBar.objects.filter(company__holding__isnull=False, date__range=(first - CONTEXT, last))
    close = Cast("close", FloatField())
    steps = rows.annotate(step=close / Window(Lag(close), partition_by=F("company"), order_by="date"))
    jumps = Q(step__gte=checks.SMALLEST_JUMP) | Q(step__lte=1 / checks.SMALLEST_JUMP)
    repeats = Q(step=1, date__gt=last - timedelta(days=7))
    return set(steps.filter(jumps | repeats).values_list("company__ticker", flat=True))


def bars_as_of(company: Company, as_of: datetime) -> tuple[list[Bar], tuple[str, ...]]:
    """Recent finished days at the prices of that time, and a gap for all that is doubted or set aside."""
    session = last_closed_day(as_of)
    bars, flaws = _checked(company, session - HISTORY, session)
    return bars, price_facts.doubts(History(company.ticker, company.currency, bars), flaws)


def bars_as_traded(company: Company, first: date, last: date) -> list[Bar]:
    """Returns the believable days of a range, at the prices of its last day: later splits are undone."""
    return _checked(company, first, last)[0]


@remembered
def _checked(company: Company, first: date, last: date) -> tuple[list[Bar], list[checks.Flaw]]:
    stored = stored_bars(company, since=max(first, date.min + CONTEXT) - CONTEXT)
    later_splits = series.combined_split(bar for bar in stored if bar.date > last)
    traded = series.rescale((bar for bar in stored if bar.date <= last), later_splits)
    bars, flaws = checks.check(traded, company.currency)
    return [bar for bar in bars if bar.date >= first], [flaw for flaw in flaws if flaw.last >= first]


def store_bars(company: Company, bars: Iterable[Bar], source: str) -> int:
    """Merges finished days into the company's one series. Returns how many days were added or changed."""
    by_day = {bar.date: replace(bar, source=source[:40]) for bar in bars if bar.close > 0}
    incoming = series.adjust_for_splits([by_day[day] for day in sorted(by_day)])
    with transaction.atomic():
        stored = stored_bars(company)
        incoming = series.without_known_splits(incoming, stored)
        stale, carried = _only_repeated(stored, incoming), _only_repeated(incoming, stored)
        incoming = [bar for bar in incoming if bar.date not in carried]
        trusted = [bar for bar in stored if _trust(bar.source) > _trust(source) and bar.date not in stale]
        return replace_bars(company, stored, series.splice(series.splice(trusted, incoming), stored), source)


def _only_repeated(bars: Sequence[Bar], other: Sequence[Bar]) -> set[date]:
    """Returns the days on which `bars` carry a close forward and `other` saw trades, and so is right."""
    repeats = {
        bar.date for before, bar in pairwise(bars) if checks.is_repeat(before, bar) and bar.volume == 0
    }
    return repeats & {bar.date for bar in other if bar.volume}


def replace_bars(company: Company, stored: Sequence[Bar], new: Sequence[Bar], by: str) -> int:
    """Writes the days that differ, and logs what they replace. Call it in a transaction."""
    changed = set(map(_as_stored, new)) - set(stored)
    PriceBar.objects.bulk_create(
        [PriceBar(company=company, **_columns(bar)) for bar in sorted(changed, key=lambda bar: bar.date)],
        update_conflicts=True,
        unique_fields=["company", "date"],
        update_fields=[name for name in _FIELDS if name != "date"],
    )
    days = {bar.date for bar in changed}
    if replaced := [_columns(bar) for bar in stored if bar.date in days]:
        record("prices.replaced", ticker=company.ticker, by=by, bars=replaced)
    follow_splits(company)
    return len(changed)


def last_close(company: Company, as_of: datetime) -> Bar | None:
    """The latest believable day that had closed by then, however old. Fetches nothing."""
    closed = PriceBar.objects.filter(company=company, date__lte=last_closed_day(as_of))
    if not (latest := closed.order_by("date").values_list("date", flat=True).last()):
        return None
    return next(reversed(bars_as_traded(company, latest - HISTORY, latest)), None)


def _benchmark(company: Company, as_of: datetime) -> History:
    if company.ticker == BENCHMARK:
        return History(BENCHMARK, "USD", ())
    benchmark = reference_fund(BENCHMARK)
    refresh_prices(benchmark, as_of)
    return _recent_history(benchmark, last_closed_day(as_of))


@remembered
def _recent_history(fund: Company, session: date) -> History:
    return History(fund.ticker, "USD", bars_as_traded(fund, session - HISTORY, session))


@remembered
def reference_fund(ticker: str) -> Company:
    """Returns the row of SPY or of a sector fund, creating it if need be."""
    name = "SPDR S&P 500 ETF Trust" if ticker == BENCHMARK else f"SPDR {SECTOR_FUNDS[ticker]} sector fund"
    return Company.objects.get_or_create(ticker=ticker, defaults={"name": name, "is_fund": True})[0]


def stored_bars(company: Company, since: date = date.min) -> list[Bar]:
    """Returns the rows as they are, unchecked. Only what writes prices should need this."""
    rows = PriceBar.objects.filter(company=company, date__gte=since).order_by("date")
    return [Bar(*row) for row in rows.values_list(*_FIELDS)]


def _columns(bar: Bar) -> dict[str, Any]:
    return {name: getattr(bar, name) for name in _FIELDS}


def _as_stored(bar: Bar) -> Bar:
    return replace(
        bar,
        possible_split=None,
        dividend_in_doubt=False,
        close=round(bar.close, 6),
        open=bar.open and round(bar.open, 6),
        dividend=round(bar.dividend, 6) if bar.dividend else None,
        split=round(bar.split, 6) if bar.split else None,
    )


def _trust(source: str) -> int:
    return TRUST.get(source.lower(), 0)
