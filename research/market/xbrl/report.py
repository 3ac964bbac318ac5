"""The latest period that a company has filed: its length, the kind of company, and what is withheld."""

from dataclasses import dataclass
from datetime import date, timedelta
from decimal import Decimal
from enum import Enum, auto
from functools import cached_property
from typing import Any

from research import wording
from research.findings import Fact
from research.market.xbrl.accounts import Accounts, Fault
from research.market.xbrl.figure import HALF_YEAR_DAYS, QUARTER_DAYS, YEAR_DAYS, Figure
from research.market.xbrl.tags import FOREIGN_FORMS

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


class Kind(Enum):
    ORDINARY = auto()
    BANK = auto()
    INSURER = auto()
    LANDLORD = auto()


@dataclass(frozen=True)
class Citation:
    """The release that a period's figures are from."""

    source: str
    period: str
    document_id: int | None


@dataclass(frozen=True)
class Report:
    ticker: str
    accounts: Accounts
    latest: Figure
    split_on: date | None = None
    """The day of a split since the filing, for which its per-share figures are adjusted."""
    release: Citation | None = None

    @property
    def end(self) -> date:
        return self.latest.end

    @property
    def currency(self) -> str:
        return self.accounts.currency

    @property
    def is_foreign(self) -> bool:
        return self.latest.form in FOREIGN_FORMS

    @cached_property
    def length(self) -> range:
        """The shortest period that has a sound revenue, or else any sound result."""
        for measures in (HEADLINE[:1], HEADLINE[1:]):
            for length in _PERIODS:
                if any(self.accounts.period(measure, self.end, length) for measure in measures):
                    return length
        return YEAR_DAYS if self.latest.days in YEAR_DAYS else QUARTER_DAYS

    @property
    def quarterly(self) -> bool:
        return self.length == QUARTER_DAYS

    @property
    def period(self) -> str:
        return self.release.period if self.release else f"{_PERIODS[self.length]} ended {self.end}"

    @cached_property
    def kind(self) -> Kind:
        """Judged by where its revenue comes from, or by a balance sheet that only a lender has."""
        revenue = self.value("revenue") or 0
        if self.value("net_interest_income"):
            return Kind.BANK
        for measure, kind in (("premiums", Kind.INSURER), ("rent", Kind.LANDLORD)):
            if 2 * (self.value(measure) or 0) > revenue:
                return kind
        assets, equity = (self.accounts.balance(each, self.end) for each in ("assets", "equity"))
        last = self.accounts.latest("revenue")
        if not (assets and equity and last) or self.value("operating_income") is not None:
            return Kind.ORDINARY
        yearly_revenue = last.value * 365 / max(last.days, 1)
        return Kind.BANK if assets > 10 * yearly_revenue and assets > 6 * equity > 0 else Kind.ORDINARY

    def figure(self, measure: str, year_before: bool = False) -> Figure | None:
        end = self.accounts.year_before(self.end) if year_before else self.end
        return self.accounts.period(measure, end, self.length)

    def value(self, measure: str, year_before: bool = False) -> Decimal | None:
        figure = self.figure(measure, year_before)
        return figure.value if figure else None

    def margin(self, kind: str, year_before: bool = False) -> float | None:
        """Returns the `gross` or `operating` margin in per cent, where the business has such a thing."""
        margin = self._margin(kind, year_before)
        return None if margin is None or margin > 100 else margin

    def free_cash_flow(self) -> Decimal | None:
        """Returns that of the last twelve months. A landlord's spending is mostly under other tags."""
        earned = self.accounts.trailing_year("operating_cash_flow", self.end)
        spent = self.accounts.trailing_year("capital_spending", self.end)
        if earned is None or spent is None or self.kind in (Kind.BANK, Kind.LANDLORD):
            return None
        return earned - spent

    def shares(self) -> Decimal | None:
        """Returns the latest count of shares. None if the cover and the statements are orders apart."""
        found = (self.accounts.latest(measure) for measure in ("shares", "diluted_shares"))
        counts = [each.value for each in found if each and each.end > self.end - _COUNT_IS_CURRENT]
        counts = [count for count in counts if count > 0]
        return counts[0] if counts and max(counts) < 100 * min(counts) else None

    def withheld(self) -> list[str]:
        """Returns a gap for each cause that keeps a figure of the latest period from being stated."""
        faults: dict[tuple[str, Fault], list[str]] = {}
        for length in dict.fromkeys((QUARTER_DAYS, self.length)):
            for measure, name in _NAMED_IF_WITHHELD.items():
                if fault := self.accounts.fault(measure, self.end, length):
                    faults.setdefault((f"for the {_PERIODS[length]} ended {self.end}", fault), []).append(
                        name
                    )
        last = self.accounts.latest("revenue")
        if last and 0 < (self.end - last.end).days < YEAR_DAYS.stop:
            faults[f"for the {self.period}", Fault.UNTAGGED] = ["revenue"]
        if (self._margin("operating") or 0) > 100:
            faults[f"for the {self.period}", Fault.ABOVE_REVENUE] = ["operating margin"]
        if fault := self.accounts.debt_fault(self.end):
            faults[f"on {self.end}", fault] = ["debt"]
        return [
            f"Fundamentals: withheld {when}: {', '.join(names)} ({fault.value})"
            for (when, fault), names in faults.items()
        ]

    def money(self, amount: Decimal) -> str:
        return wording.money(amount, self.currency)

    def fact(self, topic: str, sentences: list[str], materiality: float, **details: Any) -> Fact | None:
        usual = {"unit": self.currency, "period": self.period, "origin": "company", "date": self.latest.filed}
        details = {**usual, **details}
        source = f"SEC XBRL, {self.latest.form} filed {self.latest.filed}"
        if self.release:
            source, details["document_id"] = self.release.source, self.release.document_id
        fact = Fact(f"fundamentals.{topic}", " ".join(sentences), source, materiality=materiality, **details)
        return fact if sentences else None

    def _margin(self, kind: str, year_before: bool = False) -> float | None:
        revenue = self.value("revenue", year_before)
        if not revenue or self.kind is Kind.BANK:
            return None
        profit = self.value("gross_profit" if kind == "gross" else "operating_income", year_before)
        # An insurer's or a landlord's cost of goods is that of a sideline.
        if profit is None and kind == "gross" and self.kind is Kind.ORDINARY:
            cost = self.value("cost_of_revenue", year_before)
            profit = revenue - cost if cost else None
        return None if profit is None else float(profit / revenue) * 100
