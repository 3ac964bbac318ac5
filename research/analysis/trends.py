"""Eight quarters of growth, margins, cash conversion, debt and share count, and the record on guidance."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from datetime import date, timedelta
from decimal import Decimal
from itertools import pairwise

from research.analysis.multiples import kind_of
from research.analysis.yardsticks import net_debt, years_ebitda
from research.financials.accounts import Accounts
from research.financials.as_of import Figures
from research.financials.figure import Figure
from research.financials.filed.report import HEADLINE, CompanyKind, Report
from research.financials.guidance.track_record import guidance_outcomes
from research.text import wording
from research.text.amounts import Unit
from research.text.periods import QUARTER_DAYS, YEAR_DAYS

QUARTERS, FEWEST = 8, 3
_COUNTED_WITHIN = timedelta(days=100)
"""A report's cover counts the shares some weeks after its quarter."""
_WEIGHTY = 0.65

Reading = Callable[[Report], Decimal | None]


@dataclass(frozen=True)
class _Series:
    key: str
    label: str
    unit: Unit
    read: Reading
    meaning: str = ""


@dataclass(frozen=True)
class Trend:
    key: str
    label: str
    unit: Unit
    currency: str
    points: tuple[tuple[date, Decimal], ...]
    """By the quarter's end, oldest first, with no quarter missing."""
    meaning: str = ""

    def write(self, value: Decimal) -> str:
        if self.unit == Unit.PERCENT:
            return wording.percent(value, 0 if self.key == "cash_conversion" else 1)
        return wording.count(value) if self.unit == Unit.COUNT else wording.money(value, self.currency)

    @property
    def change_in_a_year_pct(self) -> float | None:
        end, value = self.points[-1]
        before = next((each for day, each in self.points if (end - day).days in YEAR_DAYS), None)
        return float(value / before - 1) * 100 if before and before > 0 else None


@dataclass(frozen=True)
class GuidanceRecord:
    """How the main figures that a company guided to came out. Each counts against its last guidance."""

    periods: int
    better: int
    met: int
    worse: int
    first: date
    last: date
    """The ends of the first and the last period."""

    @property
    def words(self) -> str:
        total = self.better + self.met + self.worse
        when = f"the period to {self.last}"
        if self.periods > 1:
            when = f"{self.periods} periods that ended from {self.first} to {self.last}"
        return (
            f"beat its own guidance on {self.better} of {wording.counted(total, 'figure')} for {when}, "
            f"met it on {self.met} and missed it on {self.worse}"
        )


@dataclass(frozen=True)
class Trends:
    series: tuple[Trend, ...] = ()
    guidance: GuidanceRecord | None = None
    net_debt_to_ebitda: float | None = None

    def of(self, key: str) -> Trend | None:
        return next((trend for trend in self.series if trend.key == key), None)


def trends_of(accounts: Accounts) -> Trends:
    if accounts.figures.company.is_fund:
        return Trends()
    guidance = _guidance_record(accounts.figures)
    if not (report := accounts.latest):
        return Trends(guidance=guidance)
    kind, quarters = kind_of(accounts), _quarters(report)

    series = [_first_known(choices, quarters, report.currency) for choices in _SUITED[kind]]
    is_lender = kind in (CompanyKind.BANK, CompanyKind.INSURER)
    leverage = None if is_lender or not accounts.filed else _net_debt_to_ebitda(accounts.filed)
    return Trends(tuple(filter(None, series)), guidance, leverage)


def _first_known(choices: Sequence[_Series], quarters: Sequence[Report], currency: str) -> Trend | None:
    for each in choices:
        points = _unbroken([(quarter.end, each.read(quarter)) for quarter in quarters])
        if len(points) >= FEWEST:
            return Trend(each.key, each.label, each.unit, currency, points, each.meaning)
    return None


def _quarters(report: Report) -> list[Report]:
    """Returns the accounts to each of the last eight quarters' ends, oldest first, as they now stand."""
    ends = sorted({each.end for each in report.filed.figures if each.measure in HEADLINE})
    quarters = []
    for end in ends[-2 * QUARTERS :]:
        if latest := next(filter(None, (report.filed.quarter(each, end) for each in HEADLINE)), None):
            quarters.append(replace(report, latest=latest, release=None))
    return [each for each in quarters if each.quarterly][-QUARTERS:] if report.quarterly else []


def _unbroken(points: Sequence[tuple[date, Decimal | None]]) -> tuple[tuple[date, Decimal], ...]:
    """Returns the last run of successive quarters. It may end one early: a release has no balance sheet."""
    known = [(day, value) for day, value in points if value is not None]
    if not known or known[-1][0] < points[-2:][0][0]:
        return ()
    breaks = (
        at for at, (old, new) in enumerate(pairwise(known), 1) if (new[0] - old[0]).days not in QUARTER_DAYS
    )
    return tuple(known[max(breaks, default=0) :])


def _revenue_growth(report: Report) -> Decimal | None:
    return figure.change if (figure := report.figure("revenue")) else None


def _margin(measure: str) -> Reading:
    return lambda report: figure.value if (figure := report.margin(measure)) else None


def _cash_flow(report: Report) -> Decimal | None:
    return report.filed.trailing_year("operating_cash_flow", report.end)


def _cash_conversion(report: Report) -> Decimal | None:
    free, income = report.free_cash_flow(), report.filed.trailing_year("net_income", report.end)
    return 100 * free / income if free is not None and income and income > 0 else None


def _return_on_equity(report: Report) -> Decimal | None:
    income, equity = (
        report.filed.trailing_year("net_income", report.end),
        report.filed.balance("equity", report.end),
    )
    return 100 * income / equity if income is not None and equity and equity > 0 else None


def _equity_to_assets(report: Report) -> Decimal | None:
    equity, assets = (report.filed.balance(each, report.end) for each in ("equity", "assets"))
    return 100 * equity / assets if equity is not None and assets else None


def _shares_outstanding(report: Report) -> Decimal | None:
    def is_on_its_cover(figure: Figure) -> bool:
        return figure.measure == "shares" and report.end <= figure.end < report.end + _COUNTED_WITHIN

    counted = min(filter(is_on_its_cover, report.filed.figures), key=lambda each: each.end, default=None)
    return counted.value if counted and counted.value > 0 else None


_GROWTH = [_Series("revenue_growth", "revenue growth", Unit.PERCENT, _revenue_growth, "on a year earlier")]
_GROSS = [_Series("gross_margin", "gross margin", Unit.PERCENT, _margin("gross_margin"))]
_OPERATING = [_Series("operating_margin", "operating margin", Unit.PERCENT, _margin("operating_margin"))]
_RETURN = [
    _Series(
        "return_on_equity",
        "return on equity",
        Unit.PERCENT,
        _return_on_equity,
        "12 months' net income over closing equity",
    )
]
_CREDIT = [
    _Series(
        "credit_costs", "provision for credit losses", Unit.MONEY, lambda each: each.value("credit_costs")
    )
]
_CAPITAL = [_Series("equity_to_assets", "equity to assets", Unit.PERCENT, _equity_to_assets)]
_CASH_FLOW = [_Series("operating_cash_flow", "operating cash flow", Unit.MONEY, _cash_flow, "for 12 months")]
_CONVERSION = [
    _Series(
        "cash_conversion",
        "cash conversion",
        Unit.PERCENT,
        _cash_conversion,
        "12 months' free cash flow over net income",
    ),
    *_CASH_FLOW,
]
_DEBT = [_Series("debt", "debt", Unit.MONEY, lambda each: each.filed.debt(each.end))]
_SHARES = [
    _Series("share_count", "share count", Unit.COUNT, _shares_outstanding),
    _Series("share_count", "share count", Unit.COUNT, lambda each: each.value("diluted_shares"), "diluted"),
]
_SUITED = {
    CompanyKind.ORDINARY: (_GROWTH, _GROSS, _OPERATING, _CONVERSION, _DEBT, _SHARES),
    CompanyKind.BANK: (_GROWTH, _RETURN, _CREDIT, _CAPITAL, _SHARES),
    CompanyKind.INSURER: (_GROWTH, _RETURN, _CASH_FLOW, _DEBT, _SHARES),
    CompanyKind.LANDLORD: (_GROWTH, _OPERATING, _CASH_FLOW, _DEBT, _SHARES),
}
"""Of each list, the first that the accounts give is shown: a loss-maker has no cash conversion."""


def _net_debt_to_ebitda(report: Report) -> float | None:
    owed, earned = net_debt(report), years_ebitda(report)
    return float(owed / earned) if owed is not None and earned and earned > 0 else None


def _guidance_record(figures: Figures) -> GuidanceRecord | None:
    judged = [
        each
        for each in guidance_outcomes(figures)
        if each.verdict and not each.guidance.segment and each.guidance.definition.materiality >= _WEIGHTY
    ]
    if not judged:
        return None
    ends = {each.result.end for each in judged if each.result}
    periods = {(each.period.months, each.period.last_day) for each in judged}
    counts = [sum(each.direction == direction for each in judged) for direction in (1, 0, -1)]
    return GuidanceRecord(len(periods), counts[0], counts[1], counts[2], min(ends), max(ends))
