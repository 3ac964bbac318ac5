"""Reads the SEC's company facts into a few measures, and works out quarters and years from them."""

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, replace
from datetime import date, timedelta
from decimal import Decimal
from typing import Any

# Companies change tags over the years. Within one filing, the first that is listed here wins.
TAGS = {
    "revenue": (
        "Revenues",
        "RevenuesNetOfInterestExpense",
        "RevenueFromContractWithCustomerExcludingAssessedTax",
        "RevenueFromContractWithCustomerIncludingAssessedTax",
        "RegulatedAndUnregulatedOperatingRevenue",
        "SalesRevenueNet",
    ),
    "gross_profit": ("GrossProfit",),
    "cost_of_revenue": ("CostOfRevenue", "CostOfGoodsAndServicesSold"),
    "operating_income": ("OperatingIncomeLoss",),
    "eps": ("EarningsPerShareDiluted", "EarningsPerShareBasicAndDiluted"),
    "operating_cash_flow": (
        "NetCashProvidedByUsedInOperatingActivities",
        "NetCashProvidedByUsedInOperatingActivitiesContinuingOperations",
    ),
    "capital_spending": ("PaymentsToAcquirePropertyPlantAndEquipment", "PaymentsToAcquireProductiveAssets"),
    "cash": (
        "CashAndCashEquivalentsAtCarryingValue",
        "CashCashEquivalentsRestrictedCashAndRestrictedCashEquivalents",
    ),
    "short_investments": (
        "MarketableSecuritiesCurrent",
        "ShortTermInvestments",
        "AvailableForSaleSecuritiesDebtSecuritiesCurrent",
    ),
    "equity": (
        "StockholdersEquity",
        "StockholdersEquityIncludingPortionAttributableToNoncontrollingInterest",
    ),
    "long_debt": ("LongTermDebt", "LongTermDebtAndCapitalLeaseObligationsIncludingCurrentMaturities"),
    "long_debt_due_later": ("LongTermDebtNoncurrent", "LongTermDebtAndCapitalLeaseObligations"),
    "long_debt_due_soon": ("LongTermDebtCurrent", "LongTermDebtAndCapitalLeaseObligationsCurrent"),
    "short_debt": ("ShortTermBorrowings", "CommercialPaper"),
    "debt_due_soon": ("DebtCurrent",),
    "shares": ("EntityCommonStockSharesOutstanding",),
    "diluted_shares": ("WeightedAverageNumberOfDilutedSharesOutstanding",),
}
UNITS = ("USD", "USD/shares", "shares")
# A foreign filer's figures are per ordinary share and often not in dollars, so they do not fit its US price.
FORMS = {"10-K", "10-Q", "10-K/A", "10-Q/A", "10-KT", "10-QT"}
# Some retailers keep quarters of 12 and 16 weeks.
QUARTER_DAYS = range(75, 121)
YEAR_DAYS = range(355, 376)
_DAY = timedelta(days=1)


@dataclass(frozen=True)
class Figure:
    measure: str
    start: date
    end: date
    value: Decimal
    form: str
    filed: date
    derived: bool = False
    """Worked out as the difference of two reported periods."""


def extract(company_facts: Mapping[str, Any]) -> list[Figure]:
    """Returns each figure as first filed, and again whenever a later filing changed it."""
    concepts = {**company_facts["facts"].get("dei", {}), **company_facts["facts"].get("us-gaap", {})}
    filed: dict[tuple[date, str, date, date], Figure] = {}
    for measure, tags in TAGS.items():
        for figure in (figure for tag in tags for figure in _figures(measure, concepts.get(tag, {}))):
            filed.setdefault((figure.filed, measure, figure.start, figure.end), figure)
    standing: dict[tuple[str, date, date], Decimal] = {}
    figures = []
    for key, figure in sorted(filed.items()):
        if standing.get(key[1:]) != figure.value:
            standing[key[1:]] = figure.value
            figures.append(figure)
    return figures


def _figures(measure: str, concept: Mapping[str, Any]) -> Iterator[Figure]:
    for row in (row for unit in UNITS for row in concept.get("units", {}).get(unit, ())):
        if row.get("form") in FORMS and row.get("val") is not None:
            start, end, filed = map(
                date.fromisoformat, (row.get("start", row["end"]), row["end"], row["filed"])
            )
            if end <= filed:
                yield Figure(measure, start, end, Decimal(str(row["val"])), row["form"], filed)


class Accounts:
    """One company's figures, each as last filed."""

    def __init__(self, figures: Iterable[Figure]) -> None:
        self._figures: dict[str, dict[tuple[date, date], Figure]] = {measure: {} for measure in TAGS}
        for figure in sorted(figures, key=lambda figure: figure.filed):
            self._figures[figure.measure][figure.start, figure.end] = figure

    def latest(self, *measures: str) -> Figure | None:
        figures = [figure for measure in measures for figure in self._figures[measure].values()]
        return max(figures, key=lambda figure: (figure.end, figure.start), default=None)

    def balance(self, measure: str, day: date) -> Decimal | None:
        figure = self._figures[measure].get((day, day))
        return figure.value if figure else None

    def quarter(self, measure: str, end: date) -> Figure | None:
        """Returns one quarter's figure, derived from longer periods if necessary.

        Fourth quarters, and cash flows after the first, are filed only as part of a longer period.
        """
        ending = self._ending(measure, end)
        if reported := next((figure for figure in ending if (end - figure.start).days in QUARTER_DAYS), None):
            return reported
        for whole in ending:
            for part in self._figures[measure].values():
                if part.start == whole.start and (end - part.end).days in QUARTER_DAYS:
                    return replace(whole, start=part.end + _DAY, value=whole.value - part.value, derived=True)
        return None

    def fiscal_year(self, measure: str, end: date) -> Figure | None:
        return next(
            (year for year in self._ending(measure, end) if (end - year.start).days in YEAR_DAYS), None
        )

    def trailing_year(self, measure: str, end: date) -> Decimal | None:
        if year := self.fiscal_year(measure, end):
            return year.value
        total = Decimal(0)
        for _ in range(4):
            if not (quarter := self.quarter(measure, end)):
                return None
            total, end = total + quarter.value, quarter.start - _DAY
        return total

    def year_before(self, end: date) -> date:
        """Returns the end of the same period a year earlier, which drifts in a year of 52 or 53 weeks."""
        ends = (day for measure in ("revenue", "eps") for _, day in self._figures[measure])
        return next((day for day in ends if (end - day).days in YEAR_DAYS), end - timedelta(days=365))

    def debt(self, day: date) -> Decimal | None:
        """Borrowings, short and long. None if no debt is tagged, which does not prove that there is none."""
        later, whole, soon, long_soon, short = (
            self.balance(measure, day)
            for measure in (
                "long_debt_due_later",
                "long_debt",
                "debt_due_soon",
                "long_debt_due_soon",
                "short_debt",
            )
        )
        if later is not None:
            return later + (soon if soon is not None else (long_soon or 0) + (short or 0))
        return None if whole is None else whole + (short or 0)

    def _ending(self, measure: str, end: date) -> list[Figure]:
        return [figure for figure in self._figures[measure].values() if figure.end == end]
