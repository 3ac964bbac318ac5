"""Market data in our own terms, whichever service or file it came from.

Prices are in a currency's main unit: pounds, not pence.
"""

from collections.abc import Mapping
from dataclasses import dataclass
from datetime import date, datetime
from decimal import Decimal
from typing import Literal

BONDS, CASH = "Bonds", "Cash"
"""The parts of a fund that are listed beside its sectors."""
MINOR_UNITS = {"GBp": "GBP", "GBX": "GBP", "ZAc": "ZAR", "ILA": "ILS"}
SERVICES = ("yahoo", "alpaca")
QUOTED = "yahoo quote"
"""The source of a close that was taken from the quote, because the day's bar was missing or wrong."""


@dataclass(frozen=True)
class Bar:
    """One finished trading day."""

    date: date
    close: Decimal
    open: Decimal | None = None
    volume: int | None = None
    dividend: Decimal | None = None
    """Per share, on its ex-dividend day. Leave it out if the closes are already adjusted for it."""
    split: Decimal | None = None
    """New shares for each old one, on the first day at the new price: 10, or 0.1 for a reverse split."""
    source: str = ""
    """Set by `store_bars`."""
    confirmed: bool = False
    """The owner has settled this day's jump: it is `split`, or else a real move."""
    possible_split: Decimal | None = None
    """The undeclared split that this day's jump may be. Set by `checks.check`, and never stored."""
    dividend_in_doubt: bool = False
    """`checks.check` set this day's dividend aside. Never stored."""


@dataclass(frozen=True)
class Chart:
    """A service's finished days, adjusted for splits but not dividends."""

    bars: list[Bar]
    currency: str
    quoted: Bar | None = None
    """The latest close by the service's quote, which is a second reading."""


@dataclass(frozen=True)
class Contract:
    """One option. None is unknown."""

    right: Literal["call", "put"]
    expiry: date
    strike: Decimal
    bid: Decimal | None = None
    ask: Decimal | None = None
    volume: int | None = None
    open_interest: int | None = None


@dataclass(frozen=True)
class OptionChain:
    as_of: datetime
    """The latest trade or quote in it, not when it was fetched."""
    spot: Decimal
    """The share price at that time."""
    contracts: tuple[Contract, ...]
    source: str


@dataclass(frozen=True)
class NewsItem:
    id: str
    title: str
    summary: str
    publisher: str
    url: str
    published_at: datetime | None


# Stored as JSON, so its fields keep their names.
@dataclass(frozen=True)
class MarketHeadline:
    """A headline on the market as a whole, without any address that it held."""

    title: str
    credit: str


@dataclass(frozen=True)
class Quote:
    """A security's description and market values at one time."""

    as_of: datetime
    name: str
    currency: str
    is_fund: bool
    price: Decimal
    market_cap: Decimal | None = None
    trailing_eps: Decimal | None = None
    rating: str = ""
    """Analysts' average, such as "2.0 - Buy"."""
    next_earnings: date | None = None
    next_earnings_is_estimate: bool = True
    extended_price: Decimal | None = None
    """The latest trade after the close or before the open. `price` is then the last close."""
    is_common_stock: bool = True
    """False for a preferred share, a note or a warrant, which the company's EPS does not describe."""
    forward_eps: Decimal | None = None
    """For the next fiscal year. It can be months out of date, so `Estimates.years` is preferred."""


@dataclass(frozen=True)
class YearsEstimate:
    """Analysts' average EPS for a fiscal year, and how they have revised it."""

    end: date
    eps: Decimal
    eps_90_days_ago: Decimal | None = None
    raised: int | None = None
    lowered: int | None = None
    """How many analysts did so in the last 30 days."""


@dataclass(frozen=True)
class Estimates:
    """Analysts' averages for the next quarter to be reported."""

    quarter_end: date
    currency: str
    revenue: Decimal | None = None
    eps: Decimal | None = None
    eps_month_ago: Decimal | None = None
    analysts: int | None = None
    eps_is_gaap: bool = False
    """The service says that analysts forecast EPS as it is reported."""
    years: tuple[YearsEstimate, ...] = ()
    """This fiscal year and the next, where `currency` is that of their EPS."""


@dataclass(frozen=True)
class Ratios:
    """A data service's own summary of the accounts, for companies with no XBRL figures."""

    quarter_end: date | None
    currency: str
    revenue_growth_pct: float | None = None
    gross_margin_pct: float | None = None
    operating_margin_pct: float | None = None
    cash: Decimal | None = None
    operating_cash_flow: Decimal | None = None
    debt: Decimal | None = None
    debt_to_equity: float | None = None
    ex_dividend: date | None = None
    """The next that is declared, or else the last."""


@dataclass(frozen=True)
class FundHolding:
    ticker: str
    """Empty if it is not known."""
    name: str
    weight: float
    """Its share of the fund: 0.07 is 7%."""


@dataclass(frozen=True)
class Makeup:
    """What a security is made of. A stock is all one sector, and has no holdings."""

    source: str
    as_of: date
    sectors: Mapping[str, float]
    """Each one's share of the whole. They add up to at most 1."""
    holdings: tuple[FundHolding, ...] = ()
    covered: float = 0
    """The share of a fund whose holdings are known, including any that are not shares."""
