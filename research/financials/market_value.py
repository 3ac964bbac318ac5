"""Values a company at its last close: by its filings where they fit the listed share, or else by Yahoo."""

from dataclasses import dataclass, replace
from datetime import date, timedelta
from decimal import Decimal

from django.utils import timezone

from audit.base.days import new_york_day
from research.financials.accounts import Accounts
from research.financials.as_of import Figures, figures_as_of
from research.financials.filed import cross_checks
from research.financials.filed.report import CompanyKind, Report
from research.findings import Fact
from research.market.types import SERVICES, Bar
from research.market.yahoo import SOURCE
from research.text import wording
from research.trading_days import fresh_since

TOPIC, MATERIALITY = "fundamentals.valuation", 0.55


@dataclass(frozen=True)
class MarketValue:
    last: Bar | None = None
    """The latest close, if it is fresh and the company's figures can be set against it."""
    fact: Fact | None = None
    fits_filings: bool = False
    """The filed accounts are current, and are for the listed share and its currency."""
    gaps: tuple[str, ...] = ()

    def value(self, name: str) -> float | None:
        return self.fact.values.get(name) if self.fact else None


def market_value(accounts: Accounts) -> MarketValue:
    figures = accounts.figures
    if not figures.bars or (last := figures.bars[-1]).date < new_york_day(fresh_since(figures.as_of)):
        return MarketValue()
    if figures.quote and not figures.quote[1].is_common_stock:
        return _withheld("this is not the company's common stock")
    if jump := _unsettled_jump(accounts):
        return _withheld(f"the jump on {jump} may be a split")
    if split := _unlisted_later_split(figures, last):
        return _withheld(f"the imported closes may be adjusted for a later split, by {split}")
    quoted = _quoted(figures, last)
    if not (accounts.filed and accounts.is_current):
        return MarketValue(last, quoted)
    found = _from_filings(accounts, accounts.filed, last, quoted)
    return replace(found, gaps=(*found.gaps, *_spin_offs(figures, accounts.filed)))


def _withheld(reason: str) -> MarketValue:
    return MarketValue(gaps=(f"Fundamentals: valuation is withheld, since {reason}",))


def _from_filings(accounts: Accounts, report: Report, last: Bar, quoted: Fact | None) -> MarketValue:
    company = accounts.figures.company
    if company.currency != report.currency or cross_checks.may_be_another_share(report, company.name):
        gap = "Fundamentals: valuation is withheld (the filed figures may be for another share or currency)"
        return MarketValue(last, quoted, gaps=() if quoted else (gap,))
    filed = _filed(report, last, accounts.released)
    if filed and quoted and cross_checks.valuations_differ(filed, quoted):
        gap = (
            "Fundamentals: sources disagree on valuation, so Yahoo's is given (the filed share count or EPS "
            "does not fit the listed share, as with depositary shares or several classes)"
        )
        return MarketValue(last, quoted, gaps=(gap,))
    says_less = filed and quoted and "trailing_eps" in quoted.values.keys() - filed.values.keys()
    return MarketValue(last, quoted if says_less or not filed else filed, fits_filings=True)


def _filed(report: Report, last: Bar, newer: Report | None) -> Fact | None:
    """`newer` is a quarter that only a release has given. It brings the P/E up to date."""
    shares = report.shares()
    earnings = newer if newer and newer.filed.trailing_year("eps", newer.end) is not None else report
    sentences, values = _sentences(
        report.ticker,
        report.currency,
        last,
        market_cap=shares * last.close if shares else None,
        eps=earnings.filed.trailing_year("eps", earnings.end),
    )
    if shares and report.kind is not CompanyKind.INSURER and (free := report.free_cash_flow()) is not None:
        values["fcf_yield_pct"] = float(free) / values["market_cap"] * 100
        when = "" if earnings is report else f", for the 12 months to {report.end},"
        sentences.append(f"Its free cash flow yield{when} was {wording.percent(values['fcf_yield_pct'])}.")
    if report.kind is CompanyKind.LANDLORD and "pe" in values:
        sentences.append("Depreciation of property lowers a landlord's EPS, and so raises its P/E.")
    period = f"12 months to {earnings.end}"
    fact = report.fact(
        "valuation", sentences, MATERIALITY, values=values, date=last.date, period=period, origin="market"
    )
    if fact and earnings.release:
        return replace(fact, source=f"{fact.source}, and {earnings.release.source}")
    return fact


def _quoted(figures: Figures, last: Bar) -> Fact | None:
    if not figures.quote or any(split.date > figures.quote[0] for split in figures.splits):
        return None
    quote = figures.quote[1]
    market_cap = quote.market_cap and quote.market_cap * last.close / quote.price
    sentences, values = _sentences(
        figures.company.ticker, quote.currency, last, market_cap=market_cap, eps=quote.trailing_eps
    )
    text = " ".join(sentences)
    fact = Fact(TOPIC, text, SOURCE, last.date, MATERIALITY, quote.currency, origin="market", values=values)
    return fact if sentences else None


def _sentences(
    ticker: str, currency: str, last: Bar, *, market_cap: Decimal | None, eps: Decimal | None
) -> tuple[list[str], dict[str, float]]:
    sentences, values = [], {} if eps is None else {"trailing_eps": float(eps)}
    at_close = f"At the {last.date} close of {wording.price(last.close, currency)}, {ticker}"
    if eps and eps > 0:
        values["pe"] = float(last.close / eps)
        sentences.append(
            f"{at_close} traded at a price/earnings ratio (P/E) of {values['pe']:.1f} times its trailing "
            f"12-month EPS of {wording.price(eps, currency)}."
        )
    elif eps:
        loss = wording.price(-eps, currency)
        sentences.append(f"{at_close} had no P/E, having lost {loss} a share over the trailing 12 months.")
    if market_cap:
        values |= {"market_cap": float(market_cap), "share_count": round(market_cap / last.close)}
        subject = "Its" if sentences else f"{at_close}'s"
        sentences.append(f"{subject} market capitalisation was {wording.money(market_cap, currency)}.")
    return sentences, values


def _unsettled_jump(accounts: Accounts) -> date | None:
    """Returns the day of a possible split that the last year's figures for a share may not allow for."""
    bars = accounts.figures.bars
    since = (accounts.latest.end if accounts.latest else bars[-1].date) - timedelta(days=365)
    return next((bar.date for bar in bars if bar.possible_split and bar.date > since), None)


def _unlisted_later_split(figures: Figures, last: Bar) -> date | None:
    """For a past time: a file's closes may be adjusted for a split since, which only later reports show."""
    now = timezone.now()
    if last.source in SERVICES or now - figures.as_of < timedelta(days=1):
        return None
    later = figures_as_of(figures.company, now)
    listed = {bar.date for bar in later.splits}
    return min((day for day in later.share_splits if day > last.date and day not in listed), default=None)


def _spin_offs(figures: Figures, report: Report) -> list[str]:
    return [
        f"Fundamentals: the filed figures precede what may be a spin-off on {bar.date}, and are not adjusted"
        for bar in figures.splits
        if bar.date > report.latest.day and bar.date not in figures.share_splits
    ]
