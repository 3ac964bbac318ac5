"""What a price is set against in each multiple: one share's part of earnings, sales or equity. Pure."""

from collections.abc import Callable
from dataclasses import dataclass
from datetime import date
from decimal import Decimal

from research.financials.filed.report import CompanyKind, Report
from research.market.types import Estimates
from research.text import wording
from research.text.amounts import ZERO

LARGEST = 500
"""A higher multiple says only that earnings or sales are next to nothing."""
UNKNOWN_DEBT_MATTERS = Decimal("0.1")
"""With no debt tagged, liabilities above this share of the market value rule out an enterprise value."""


@dataclass(frozen=True)
class Yardstick:
    per_share: Decimal
    words: str
    """Such as "EPS of $6.59 for the 12 months to 2025-06-28"."""
    net_debt: Decimal = ZERO
    """For a share, where the multiple is of enterprise value."""
    unknown_debt: Decimal = ZERO
    """For a share, the most that it may owe besides."""

    def multiple(self, close: Decimal) -> float | None:
        """Returns None where it would mean nothing, as on a loss."""
        if self.per_share <= 0 or close + self.net_debt <= 0 or self.hides_debt(close):
            return None
        multiple = float((close + self.net_debt) / self.per_share)
        return multiple if multiple <= LARGEST else None

    def hides_debt(self, close: Decimal) -> bool:
        return self.unknown_debt > UNKNOWN_DEBT_MATTERS * close


def earnings(report: Report) -> Yardstick | None:
    if (eps := report.filed.trailing_year("eps", report.end)) is None:
        return None
    amount = wording.price(round(eps, 2), report.currency)
    return Yardstick(eps, f"EPS of {amount} for the 12 months to {report.end}")


def book_value(report: Report) -> Yardstick | None:
    equity, shares = report.filed.balance("equity", report.end), report.shares()
    if equity is None or not shares:
        return None
    preferred = report.filed.balance("preferred", report.end) or ZERO
    name = "equity less preferred stock" if preferred else "shareholders' equity"
    amount = report.money(equity - preferred)
    return Yardstick((equity - preferred) / shares, f"{name} of {amount} on {report.end}")


def ebitda(report: Report) -> Yardstick | None:
    return _of_the_enterprise(report, years_ebitda(report), "EBITDA")


def sales(report: Report) -> Yardstick | None:
    return _of_the_enterprise(report, report.filed.trailing_year("revenue", report.end), "revenue")


FROM_FILINGS: dict[str, Callable[[Report], Yardstick | None]] = {
    "pe": earnings,
    "ev_to_ebitda": ebitda,
    "ev_to_sales": sales,
    "price_to_book": book_value,
}


def expected_earnings(estimates: Estimates, day: date) -> Yardstick | None:
    """Returns the consensus for the 12 months ahead: two fiscal years, by how much of each they hold."""
    if len(estimates.years) != 2:
        return None
    this, following = sorted(estimates.years, key=lambda year: year.end)
    left = Decimal(min(max((this.end - day).days, 0), 365)) / 365
    eps = left * this.eps + (1 - left) * following.eps
    amount = wording.price(round(eps, 2), estimates.currency)
    return Yardstick(eps, f"the consensus EPS of {amount} for the 12 months ahead")


def years_ebitda(report: Report) -> Decimal | None:
    """Returns twelve months' operating income plus depreciation and amortisation."""

    def year(measure: str) -> Decimal | None:
        return report.filed.trailing_year(measure, report.end)

    written_off = year("depreciation_and_amortization") or year("expensed_depreciation")
    if not written_off and (depreciation := year("depreciation")):
        written_off = depreciation + (year("amortization") or ZERO)
    income = year("operating_income")
    return None if income is None or not written_off else income + written_off


def net_debt(report: Report) -> Decimal | None:
    """Returns borrowings less cash and short-term investments. None if either is not known."""
    owed, cash = report.filed.debt(report.end), _cash(report)
    if owed is None or cash is None:
        return None
    # A landlord's mortgages and notes are often under tags that we do not read.
    liabilities = report.filed.balance("liabilities", report.end) or ZERO
    return None if report.kind is CompanyKind.LANDLORD and 2 * owed < liabilities else owed - cash


def _cash(report: Report) -> Decimal | None:
    held, invested = (report.filed.balance(each, report.end) for each in ("cash", "short_investments"))
    return None if held is None else held + (invested or ZERO)


def _of_the_enterprise(report: Report, amount: Decimal | None, name: str) -> Yardstick | None:
    shares, cash = report.shares(), _cash(report)
    if amount is None or cash is None or not shares:
        return None
    words = f"{name} of {report.money(amount)} for the 12 months to {report.end}"
    if (owed := net_debt(report)) is not None:
        return Yardstick(amount / shares, words, owed / shares)
    if (liabilities := report.filed.balance("liabilities", report.end)) is None:
        return None
    return Yardstick(amount / shares, words, -cash / shares, unknown_debt=liabilities / shares)
