"""The multiples that suit a company, at its last close."""

from dataclasses import dataclass
from decimal import Decimal

from research.analysis import yardsticks
from research.analysis.yardsticks import FROM_FILINGS, Yardstick
from research.financials.accounts import Accounts
from research.financials.ffo import reports_ffo, years_ffo
from research.financials.filed.report import CompanyKind, Report
from research.financials.filed.shares import ratio_since
from research.financials.market_value import MarketValue, market_value
from research.market.yahoo import SOURCE
from research.text import wording
from research.text.measures import MEASURES

_OF_A_LENDER = ("price_to_book", "pe", "forward_pe")
SUITED = {
    CompanyKind.ORDINARY: ("pe", "forward_pe", "ev_to_ebitda", "ev_to_sales"),
    CompanyKind.BANK: _OF_A_LENDER,
    CompanyKind.INSURER: _OF_A_LENDER,
    # Depreciation of property leaves a landlord's EPS with little meaning.
    CompanyKind.LANDLORD: ("price_to_ffo", "ev_to_ebitda"),
}


@dataclass(frozen=True)
class Multiple:
    measure: str
    value: float
    against: str
    """What the price is set against, in words."""
    source: str

    @property
    def label(self) -> str:
        return MEASURES[self.measure].label

    @property
    def short_label(self) -> str:
        return self.label.replace("enterprise value to ", "EV/")


@dataclass(frozen=True)
class Multiples:
    kind: CompanyKind
    market: MarketValue
    stated: tuple[Multiple, ...] = ()
    withheld: tuple[str, ...] = ()
    """Each that would suit it and is not given, and why."""

    @property
    def values(self) -> dict[str, float]:
        return {each.measure: each.value for each in self.stated}


def multiples_of(accounts: Accounts) -> Multiples:
    kind, market = kind_of(accounts), market_value(accounts)
    if not market.last:
        return Multiples(kind, market)
    stated, withheld = [], []
    for measure in SUITED[kind]:
        yardstick, source = _yardstick(measure, accounts, market)
        if yardstick and (value := yardstick.multiple(market.last.close)) is not None:
            stated.append(Multiple(measure, value, yardstick.words, source))
        else:
            withheld.append(
                f"No {MEASURES[measure].label}: {_why_not(measure, yardstick, market.last.close)}"
            )
    return Multiples(kind, market, tuple(stated), tuple(withheld))


def kind_of(accounts: Accounts) -> CompanyKind:
    if reports_ffo(accounts.figures):
        return CompanyKind.LANDLORD
    report = accounts.filed or accounts.released
    return report.kind if report else CompanyKind.ORDINARY


def _yardstick(measure: str, accounts: Accounts, market: MarketValue) -> tuple[Yardstick | None, str]:
    """Returns it with its source."""
    currency = accounts.figures.company.currency
    if measure == "forward_pe":
        return _expected_earnings(accounts), SOURCE
    if measure == "price_to_ffo":
        ffo = next(iter(years_ffo(accounts.figures)), None)
        if not (ffo and ffo.is_current(accounts.figures.today)):
            return None, ""
        return Yardstick(ffo.per_share, ffo.words(currency)), ffo.release.source
    if measure == "pe":
        if not market.fact or (eps := market.value("trailing_eps")) is None:
            return _loss(accounts.latest), ""
        words = f"trailing 12-month EPS of {wording.price(round(eps, 2), currency)}"
        return Yardstick(Decimal(str(eps)), words), market.fact.source
    if not (market.fits_filings and accounts.filed):
        return None, ""
    return FROM_FILINGS[measure](accounts.filed), accounts.filed.source


def _loss(report: Report | None) -> Yardstick | None:
    """A year's EPS cannot be added up while shares are being issued, but a loss still explains the gap."""
    income = report.filed.trailing_year("net_income", report.end) if report else None
    if not (report and income and income < 0):
        return None
    return Yardstick(income, f"a net loss of {report.money(-income)} for the 12 months to {report.end}")


def _expected_earnings(accounts: Accounts) -> Yardstick | None:
    figures, currency = accounts.figures, accounts.figures.company.currency
    if accounts.estimates and accounts.estimates[1].currency == currency:
        day, estimates = accounts.estimates
        expected = yardsticks.expected_earnings(estimates, day)
        if expected and ratio_since(day, figures.share_splits) == 1:
            return expected
    if not figures.quote or (eps := figures.quote[1].forward_eps) is None:
        return None
    # Where the accounts are in another currency, nothing says which one Yahoo's figure is in.
    reported_in = {each.currency for each in (accounts.latest, figures.ratios and figures.ratios[1]) if each}
    if reported_in - {currency} or ratio_since(figures.quote[0], figures.share_splits) != 1:
        return None
    return Yardstick(
        eps, f"Yahoo's EPS estimate of {wording.price(round(eps, 2), currency)} for the next year"
    )


def _why_not(measure: str, yardstick: Yardstick | None, close: Decimal) -> str:
    if not yardstick:
        lacking = {
            "forward_pe": "no usable estimate is stored",
            "price_to_ffo": "no recent release gives FFO",
        }
        return lacking.get(measure, "the stored accounts do not give it for this share")
    if yardstick.hides_debt(close):
        return "its debt is not known"
    if close + yardstick.net_debt <= 0:
        return "its cash exceeds its market value and debt"
    return f"it would mean nothing on {yardstick.words}"
