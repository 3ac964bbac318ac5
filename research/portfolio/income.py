"""What each holding pays the owner, and the portfolio's yearly income. Uses stored rows only."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import date, datetime, timedelta
from decimal import Decimal
from typing import Any

from django.db.models import Exists, OuterRef, Q

from audit.base.days import new_york_day
from research.documents.upcoming import quoted_dates
from research.financials.accounts import accounts_of
from research.financials.as_of import Figures, figures_as_of
from research.financials.dividend import Dividend, dividend_fact, dividend_of
from research.findings import Fact
from research.market import snapshots
from research.market.dividends import LISTING_SOURCES
from research.market.prices import HISTORY
from research.market.types import Ratios
from research.models import Company, PriceBar, ReportedFigure
from research.portfolio.positions import Valuation
from research.text.amounts import ZERO
from research.trading_days import last_closed_day, shift

OLDEST_DECLARED = timedelta(days=100)


@dataclass(frozen=True)
class Income:
    position: Valuation
    dividend: Dividend | None
    """None if it is not known."""
    next_ex_date: date | None = None
    """As the company declared it."""
    expected_ex_date: date | None = None
    """By its schedule, where none is declared."""
    fact: Fact | None = None
    """What a pool says of a payer's dividend."""

    @property
    def payout_pct(self) -> float | None:
        """The yearly rate over a year's earnings, or a landlord's FFO."""
        return self.fact.values.get("payout_ratio_pct") if self.fact else None

    @property
    def ticker(self) -> str:
        return self.position.ticker

    @property
    def yearly(self) -> Decimal | None:
        """In the holding's currency. Whoever is short pays it."""
        if not self.dividend or self.position.quantity is None or self.position.possible_split_on:
            return None
        return self.dividend.yearly * self.position.quantity

    @property
    def yearly_usd(self) -> Decimal | None:
        return self.yearly if self.position.currency == "USD" else None

    @property
    def yield_pct(self) -> float | None:
        price = self.position.price
        return float(100 * self.dividend.yearly / price) if self.dividend and price else None

    @property
    def cover(self) -> float | None:
        """How many times earnings cover the dividend."""
        return 100 / self.payout_pct if self.payout_pct else None

    @property
    def note(self) -> str:
        if not self.dividend:
            return "not known"
        if stopped := self.dividend.stopped:
            return f"none since {stopped.day}"
        if not (rate := self.dividend.rate):
            return "pays none"
        if self.position.possible_split_on:
            return "may have split"
        if self.dividend.announced_on:
            return "cut announced"
        if self.dividend.is_filed:
            return "from its filings"
        return "varies" if rate.average is not None else ""

    def as_json(self) -> dict[str, Any]:
        rate = self.dividend.rate if self.dividend else None
        nothing = 0 if self.dividend else None
        return {
            "ticker": self.ticker,
            "per_share": round(rate.per_share, 6) if rate else nothing,
            "payments_a_year": rate.payments_a_year if rate else nothing,
            "yearly_usd": _rounded(self.yearly_usd, 2),
            "yield_pct": _rounded(self.yield_pct, 4),
            "next_ex_date": self.next_ex_date,
            "expected_ex_date": self.expected_ex_date,
            "cover": _rounded(self.cover, 2),
            "payout_pct": _rounded(self.payout_pct, 1),
            "currency": self.position.currency,
            "yearly": _rounded(self.yearly, 2),
            "note": self.note or None,
        }


@dataclass(frozen=True)
class PortfolioIncome:
    rows: tuple[Income, ...]
    """The largest income first."""

    @property
    def yearly_usd(self) -> Decimal:
        return sum((row.yearly_usd or ZERO for row in self.rows), ZERO)

    @property
    def yield_pct(self) -> float | None:
        """On the holdings whose income and value are both known."""
        known = [row for row in self.rows if row.yearly_usd is not None and row.position.dollars]
        value = sum(abs(row.position.dollars or ZERO) for row in known)
        return float(100 * sum(row.yearly_usd or ZERO for row in known) / value) if value else None

    @property
    def payers(self) -> list[Income]:
        return [row for row in self.rows if row.fact]

    @property
    def left_out(self) -> list[str]:
        """The positions that the total may lack."""
        return [
            row.ticker
            for row in self.rows
            if row.position.quantity and row.yearly_usd is None and row.yearly != 0
        ]


def income_of(held: Sequence[Valuation], now: datetime) -> PortfolioIncome:
    companies = Company.objects.in_bulk([row.ticker for row in held], field_name="ticker")
    loaded = _figures_that_tell(list(companies.values()), now)
    declared = _declared(list(companies.values()), now)
    rows = []
    for position in held:
        company = companies[position.ticker]
        dividend = dividend_of(loaded[company]) if company in loaded else None
        ex_date = declared.get(company.pk)
        expected = None if ex_date else _expected(dividend, now)
        # Only a payer's accounts are worth loading, for its cover.
        is_payer = dividend and dividend.is_payer
        fact = dividend_fact(accounts_of(loaded[company]), dividend) if is_payer else None
        rows.append(Income(position, dividend, ex_date, expected, fact))
    return PortfolioIncome(tuple(sorted(rows, key=lambda row: (-(row.yearly_usd or 0), row.ticker))))


def _figures_that_tell(companies: Sequence[Company], now: datetime) -> dict[Company, Figures]:
    """Leaves out, in one query, those of which nothing stored could show whether they pay."""
    bars = PriceBar.objects.filter(company=OuterRef("pk"), date__gte=last_closed_day(now) - HISTORY)
    tells = Exists(bars.filter(Q(dividend__gt=0) | Q(source__in=LISTING_SOURCES))) | Exists(
        ReportedFigure.objects.filter(company=OuterRef("pk"), measure="dividend")
    )
    known = Company.objects.filter(tells, pk__in=[company.pk for company in companies])
    return {company: figures_as_of(company, now) for company in known}


def _declared(companies: Sequence[Company], now: datetime) -> dict[int, date]:
    """Returns each company's coming ex-dividend date, from Yahoo or else a document."""
    days = {
        pk: min(each.day for each in quoted if each.kind == "ex_dividend")
        for pk, quoted in quoted_dates(companies, now).items()
        if any(each.kind == "ex_dividend" for each in quoted)
    }
    for pk, (_, ratios) in snapshots.latest_of_each(companies, Ratios, now, OLDEST_DECLARED).items():
        if ratios.ex_dividend and ratios.ex_dividend >= new_york_day(now):
            days[pk] = ratios.ex_dividend
    return days


def _expected(dividend: Dividend | None, now: datetime) -> date | None:
    if not (dividend and dividend.rate) or dividend.is_filed:
        return None
    due = dividend.rate.day + timedelta(days=364) / dividend.rate.payments_a_year
    return shift(max(due - timedelta(days=1), last_closed_day(now)), 1)


def _rounded(value: Decimal | float | None, places: int) -> float | None:
    return None if value is None else round(float(value), places)
