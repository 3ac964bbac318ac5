"""The latest period that a company has filed: its length, the kind of company, and what is withheld."""

from dataclasses import dataclass, replace
from datetime import date, timedelta
from decimal import Decimal
from enum import Enum, auto
from functools import cached_property
from typing import Any

from research.financials.figure import MARGINS, Figure
from research.financials.filed.periods import Fault, FiledFigures
from research.financials.readers.xbrl.tags import FOREIGN_FORMS
from research.financials.releases import Release
from research.financials.results import margin_of
from research.findings import Fact
from research.text import wording
from research.text.periods import HALF_YEAR_DAYS, QUARTER_DAYS, YEAR_DAYS

HEADLINE = ("revenue", "operating_income", "net_income", "eps")
"""A period is reported once one of these is."""

_PERIODS = {QUARTER_DAYS: "quarter", HALF_YEAR_DAYS: "half-year", YEAR_DAYS: "year"}
_NAMED_IF_WITHHELD = {
    "revenue": "revenue",
    "net_income": "net income",
    "eps": "EPS",
    "operating_cash_flow": "operating cash flow",
}
_COUNT_IS_CURRENT = timedelta(days=100)


class CompanyKind(Enum):
    ORDINARY = auto()
    BANK = auto()
    INSURER = auto()
    LANDLORD = auto()


@dataclass(frozen=True)
class Report:
    ticker: str
    filed: FiledFigures
    latest: Figure
    split_on: date | None = None
    """The day of a split since the filing, for which its per-share figures are adjusted."""
    release: Release | None = None
    """The release that its figures are from, if no report has them yet."""

    @property
    def end(self) -> date:
        return self.latest.end

    @property
    def currency(self) -> str:
        return self.filed.currency

    @property
    def is_foreign(self) -> bool:
        return self.latest.source.form in FOREIGN_FORMS

    @cached_property
    def length(self) -> range:
        """The shortest period that has a sound revenue, or else any sound result."""
        for measures in (HEADLINE[:1], HEADLINE[1:]):
            for length in _PERIODS:
                if any(self.filed.period(measure, self.end, length) for measure in measures):
                    return length
        return YEAR_DAYS if self.latest.days in YEAR_DAYS else QUARTER_DAYS

    @property
    def quarterly(self) -> bool:
        return self.length == QUARTER_DAYS

    @property
    def period(self) -> str:
        return self.release.when if self.release else f"{_PERIODS[self.length]} ended {self.end}"

    @cached_property
    def kind(self) -> CompanyKind:
        """Judged by where its revenue comes from, or by a balance sheet that only a lender has."""
        revenue = self.value("revenue") or 0
        if self.value("net_interest_income"):
            return CompanyKind.BANK
        for measure, kind in (("premiums", CompanyKind.INSURER), ("rent", CompanyKind.LANDLORD)):
            if 2 * (self.value(measure) or 0) > revenue:
                return kind
        assets, equity = (self.filed.balance(each, self.end) for each in ("assets", "equity"))
        last = self.filed.latest("revenue")
        if not (assets and equity and last) or self.value("operating_income") is not None:
            return CompanyKind.ORDINARY
        yearly_revenue = last.value * 365 / max(last.days, 1)
        return (
            CompanyKind.BANK
            if assets > 10 * yearly_revenue and assets > 6 * equity > 0
            else CompanyKind.ORDINARY
        )

    def figure(self, measure: str) -> Figure | None:
        return self.filed.compared(measure, self.end, self.length)

    def value(self, measure: str) -> Decimal | None:
        figure = self.filed.period(measure, self.end, self.length)
        return figure.value if figure else None

    def margin(self, measure: str) -> Figure | None:
        """Returns the gross or operating margin, where the business has such a thing."""
        if not (margin := self._margin(measure)) or margin.value > 100:
            return None
        return replace(margin, year_ago=None) if (margin.year_ago or 0) > 100 else margin

    def free_cash_flow(self) -> Decimal | None:
        """Returns that of the last twelve months. A landlord's spending is mostly under other tags."""
        earned = self.filed.trailing_year("operating_cash_flow", self.end)
        spent = self.filed.trailing_year("capital_spending", self.end)
        if earned is None or spent is None or self.kind in (CompanyKind.BANK, CompanyKind.LANDLORD):
            return None
        return earned - spent

    def shares(self) -> Decimal | None:
        """Returns the latest count of shares. None if the cover and the statements are orders apart."""
        found = (self.filed.latest(measure) for measure in ("shares", "diluted_shares"))
        counts = [each.value for each in found if each and each.end > self.end - _COUNT_IS_CURRENT]
        counts = [count for count in counts if count > 0]
        return counts[0] if counts and max(counts) < 100 * min(counts) else None

    def withheld(self) -> list[str]:
        """Returns a gap for each cause that keeps a figure of the latest period from being stated."""
        faults: dict[tuple[str, Fault], list[str]] = {}
        for length in dict.fromkeys((QUARTER_DAYS, self.length)):
            for measure, name in _NAMED_IF_WITHHELD.items():
                if fault := self.filed.fault(measure, self.end, length):
                    faults.setdefault((f"for the {_PERIODS[length]} ended {self.end}", fault), []).append(
                        name
                    )
        last = self.filed.latest("revenue")
        if last and 0 < (self.end - last.end).days < YEAR_DAYS.stop:
            faults[f"for the {self.period}", Fault.UNTAGGED] = ["revenue"]
        if (margin := self._margin("operating_margin")) and margin.value > 100:
            faults[f"for the {self.period}", Fault.ABOVE_REVENUE] = ["operating margin"]
        if fault := self.filed.debt_fault(self.end):
            faults[f"on {self.end}", fault] = ["debt"]
        return [
            f"Fundamentals: withheld {when}: {', '.join(names)} ({fault.value})"
            for (when, fault), names in faults.items()
        ]

    @property
    def source(self) -> str:
        if self.release:
            return self.release.source
        return f"SEC XBRL, {self.latest.source.form} filed {self.latest.day}"

    def money(self, amount: Decimal) -> str:
        return wording.money(amount, self.currency)

    def fact(self, topic: str, sentences: list[str], materiality: float, **details: Any) -> Fact | None:
        usual = {"unit": self.currency, "period": self.period, "origin": "company", "date": self.latest.day}
        details = {**usual, **details}
        if self.release:
            details["document_id"] = self.release.document_id
        fact = Fact(
            f"fundamentals.{topic}", " ".join(sentences), self.source, materiality=materiality, **details
        )
        return fact if sentences else None

    def _margin(self, measure: str) -> Figure | None:
        if not (revenue := self.figure("revenue")) or self.kind is CompanyKind.BANK:
            return None
        profit, cost = self.figure(MARGINS[measure]), self.figure("cost_of_revenue")
        # An insurer's or a landlord's cost of goods is that of a sideline.
        if (
            not profit
            and measure == "gross_margin"
            and self.kind is CompanyKind.ORDINARY
            and cost
            and cost.value
        ):
            before = revenue.year_ago - cost.year_ago if revenue.year_ago and cost.year_ago else None
            profit = revenue.valued(revenue.value - cost.value, before, "gross_profit")
        return margin_of(measure, profit, revenue)
