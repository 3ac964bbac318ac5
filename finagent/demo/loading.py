"""Loads the fictional portfolio through the code that stores real data, dated to end at the last close."""

import random
import tomllib
from datetime import date, datetime, timedelta
from decimal import Decimal
from importlib.resources import files
from pathlib import PurePath
from string import Template

from dateutil.relativedelta import relativedelta
from django.db import transaction
from django.db.models import F
from django.utils import timezone
from rich.console import Group
from rich.rule import Rule

from debate.inputs.theses import add_tripwire, set_thesis
from finagent.demo import history
from finagent.demo.follow_up import store_coming_results
from finagent.demo.portfolio import COMPANIES, DemoCompany
from research.broker_accounts import hold_in_default_account
from research.comparisons import compare_pending
from research.documents.ingest import ingest
from research.documents.reading import read_pending
from research.documents.written_events import add_written_events
from research.events.notes import EventNote
from research.financials.as_of import figures_as_of
from research.financials.card.card import results_card
from research.financials.filed.store import store_company_facts
from research.financials.guidance.track_record import track_record
from research.market import snapshots
from research.market.options import store_chain
from research.market.prices import store_bars
from research.market.types import (
    CASH,
    Bar,
    Contract,
    Estimates,
    FundHolding,
    Makeup,
    OptionChain,
    YearsEstimate,
)
from research.models import Company, Holding
from research.portfolio.exposure.makeups import exposure_of, store_makeup
from research.portfolio.exposure.terminal import show_exposure
from research.portfolio.positions import valuations
from research.portfolio.snapshots import take_snapshot
from research.redlines.changes import comparisons_of
from research.terminal import show_card, show_changes, show_track_record
from research.tickers import BENCHMARK
from research.trading_days import closing_time, last_closed_day, shift

DAYS = 260
SOURCE = "demo"
A_QUARTER = relativedelta(months=3, day=31)
TRADING_DAYS = 70
BOUGHT, BOUGHT_SHARES, BOUGHT_DAYS_AGO = "ZOAK", 250, 30
"""A purchase along the way, which the trend must not show as a gain."""
MAKEUP_SOURCE = "Fictional"
FUND_SHARES, FUND_DIVIDENDS = 20, ("1.58", "1.71", "1.55", "1.69")
SECTORS = {"ZBRN": "Technology", "ZHLV": "Technology", "ZOAK": "Utilities", "ZVEL": "Consumer Defensive"}
FUND_SECTORS = {"Technology": 0.45, "Industrials": 0.3, "Healthcare": 0.23, CASH: 0.02}
FUND_HOLDINGS = (
    FundHolding("ZQLL", "Quillstone Semiconductor", 0.16),
    FundHolding("ZHLV", "Halvermere Software", 0.12),
    FundHolding("ZBRN", "Brindlemoor Robotics", 0.07),
)


def load_portfolio(now: datetime) -> list[Company]:
    last_day = last_closed_day(now)
    benchmark = Company.objects.create(ticker=BENCHMARK, name="A fictional index fund", is_fund=True)
    bars = _bars(BENCHMARK, last_day, 500.0, 0.04, 0.1, noise_pct=0.5)
    store_bars(benchmark, history.with_dividends(bars, FUND_DIVIDENDS, 20), SOURCE)
    companies = [_load(demo, now) for demo in COMPANIES]
    compare_pending(now)
    return companies


def show_comparisons(company: Company, now: datetime) -> Group:
    """Renders what `results`, `changes` and `guidance` would print: the owner's home lacks this company."""
    comparison, card = comparisons_of(company, now)[0], results_card(figures_as_of(company, now))
    assert card.release
    return Group(
        Rule(f"finagent results {company.ticker}"),
        show_card(company.name, card, card.release),
        "",
        Rule(f"finagent changes {company.ticker}"),
        show_changes(comparison, [change for change in comparison.changes.all() if not change.is_routine]),
        "",
        Rule(f"finagent guidance {company.ticker}"),
        show_track_record(track_record(figures_as_of(company, now))),
    )


def _load(demo: DemoCompany, now: datetime) -> Company:
    last_day = last_closed_day(now)
    company = Company.objects.create(ticker=demo.ticker, name=demo.name)
    hold_in_default_account(company, Decimal(demo.quantity))
    set_thesis(company, demo.thesis)
    bars = _bars(demo.ticker, last_day, demo.price, demo.daily_drift_pct, demo.last_move_pct, noise_pct=1.2)
    bars = history.with_dividends(
        history.with_earlier_years(demo, bars), demo.dividends, demo.last_paid_days_ago
    )
    store_bars(company, bars, SOURCE)
    store_chain(company, _chain(bars[-1], demo.last_move_pct))

    quarter_end = (last_day - timedelta(days=25)).replace(day=1) - timedelta(days=1)
    filed = shift(last_day, -1)
    if demo.reports_next:
        store_coming_results(company, bars[-1].close, quarter_end, now)
        quarter_end, filed = quarter_end - A_QUARTER, shift(last_day, -min(demo.documents.values()))
    elif demo.figures_are_old:
        quarter_end, filed = quarter_end - A_QUARTER, shift(last_day, -60)
    store_company_facts(company, history.company_facts(demo, quarter_end, filed))
    if demo.estimates:
        _store_estimates(company, demo, quarter_end, last_day)
    ends = {"quarter_end": quarter_end, "previous_end": quarter_end - A_QUARTER, "soon": shift(last_day, 25)}
    ends["year_ago_end"] = quarter_end - 4 * A_QUARTER
    blanks = {key: f"{day:%B} {day.day}, {day.year}" for key, day in ends.items()}
    blanks["next_year"] = str(last_day.year + 1)
    for name, days_ago in demo.documents.items():
        published_at = closing_time(shift(last_day, -days_ago))
        document, _ = ingest(_filled(name, blanks).encode(), name, company, published_at)
        if answer := _filled(f"{PurePath(name).stem}.toml", blanks):
            read_pending(company, now)
            add_written_events(document, company, [EventNote.model_validate(tomllib.loads(answer))])
    for condition in demo.tripwires:  # A segment can be named only once a release has it.
        add_tripwire(company, condition)
    return company


def _store_estimates(company: Company, demo: DemoCompany, quarter_end: date, last_day: date) -> None:
    years = tuple(
        YearsEstimate(
            quarter_end + (2 + 4 * ahead) * A_QUARTER, Decimal(eps), Decimal(before), raised, lowered
        )
        for ahead, (eps, before, raised, lowered) in enumerate(demo.estimates)
    )
    snapshots.save(company, Estimates(quarter_end + A_QUARTER, "USD", years=years), closing_time(last_day))


def _filled(name: str, blanks: dict[str, str]) -> str:
    """Returns one of the demo's files with its dates filled in, or "" if there is no such file."""
    file = files("finagent.demo").joinpath("documents", name)
    return Template(file.read_text(encoding="utf-8")).substitute(blanks) if file.is_file() else ""


def _bars(
    seed: str, last_day: date, price: float, drift_pct: float, last_move_pct: float, noise_pct: float
) -> list[Bar]:
    """Generates a seeded random walk back from the last day. It ends calm, so only the last move is news."""
    rng = random.Random(seed)
    volume = round(1_000_000 * (1 + abs(last_move_pct) / 4))
    bars = [Bar(last_day, Decimal(f"{price * (1 + last_move_pct / 100):.2f}"), volume=volume)]
    while len(bars) < DAYS:
        bars.append(
            Bar(shift(bars[-1].date, -1), Decimal(f"{price:.2f}"), volume=rng.randint(800_000, 1_200_000))
        )
        price /= 1 + (drift_pct + rng.gauss(0, noise_pct if len(bars) > 4 else 0.1)) / 100
    return bars[::-1]


def _chain(last: Bar, last_move_pct: float) -> OptionChain:
    expiry, strike = shift(last.date, 15), Decimal(round(last.close))
    bid = round(last.close * Decimal(f"{0.015 + abs(last_move_pct) / 400:.4f}"), 2)
    ask = bid + Decimal("0.10")
    calls, puts = (900, 1500) if last_move_pct < 0 else (1300, 700)
    contracts = (
        Contract("call", expiry, strike, bid, ask, calls, open_interest=4000),
        Contract("put", expiry, strike, bid, ask, puts, open_interest=4000),
    )
    return OptionChain(closing_time(last.date), last.close, contracts, "Fictional")


@transaction.atomic
def take_past_snapshots(now: datetime) -> None:
    last_day = last_closed_day(now)
    bought = Holding.objects.filter(company__ticker=BOUGHT)
    bought.update(quantity=F("quantity") - BOUGHT_SHARES)
    for days_ago in range(TRADING_DAYS, -1, -1):
        if days_ago == BOUGHT_DAYS_AGO:
            bought.update(quantity=F("quantity") + BOUGHT_SHARES)
        take_snapshot(closing_time(shift(last_day, -days_ago)))


def load_fund(now: datetime) -> Company:
    """Adds the index fund to the holdings, and returns it."""
    today = timezone.localdate(now)
    for company in Company.objects.filter(ticker__in=SECTORS):
        store_makeup(company, Makeup(MAKEUP_SOURCE, today, {SECTORS[company.ticker]: 1}), now)
    fund = Company.objects.get(ticker=BENCHMARK)
    hold_in_default_account(fund, Decimal(FUND_SHARES))
    covered = sum(part.weight for part in FUND_HOLDINGS)
    store_makeup(fund, Makeup(MAKEUP_SOURCE, today, FUND_SECTORS, FUND_HOLDINGS, covered), now)
    return fund


def show_sectors(now: datetime) -> Group:
    exposure = exposure_of(valuations(now), timezone.localdate(now))
    return Group("", Rule("finagent exposure"), show_exposure(exposure))
