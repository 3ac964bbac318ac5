"""What analysts expected of a quarter, and how a result compares with it."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import date, datetime, time, timedelta
from decimal import Decimal
from typing import Any

from django.utils import timezone

from audit.base.days import NEW_YORK
from research.errors import SourceError
from research.fetches import refresh
from research.financials.figure import Basis, Figure
from research.financials.results import Verdict, most_exact
from research.market import snapshots, yahoo
from research.market.quotes import ASK_AGAIN as QUOTE_ASK_AGAIN
from research.market.quotes import refresh_quote
from research.market.types import Estimates, Quote
from research.models import Company, Document
from research.trading_days import age_since_the_close

ROUNDING = timedelta(days=30)
"""Yahoo rounds a fiscal quarter's end to a month's, which for quarters of 12 weeks is up to 25 days off."""
ASK_YAHOO_AGAIN = timedelta(hours=24)
IN_LINE = Decimal("0.01")
_DEPOSITARY = re.compile(r"\bADSs?\b|\bper ADR\b|American [Dd]eposit[ao]ry")


@dataclass(frozen=True)
class Surprise:
    """A result against the analysts' average from before it."""

    result: Figure
    expected: Decimal

    @property
    def verdict(self) -> Verdict:
        (low, high), slack = self.result.bounds, abs(self.expected) * IN_LINE
        if low > self.expected + slack:
            return Verdict.ABOVE
        return Verdict.BELOW if high < self.expected - slack else Verdict.WITHIN

    @property
    def direction(self) -> int:
        return self.verdict.sign

    @property
    def percent(self) -> float:
        return float(self.result.value / self.expected - 1) * 100

    @property
    def consensus(self) -> str:
        return self.result.write(round(self.expected, 2))


def surprises(
    company: Company, results: Sequence[Figure], told_on: date, as_of: datetime, *, is_plain_gaap: bool
) -> list[Surprise]:
    """Sets one quarter's revenue and EPS against the consensus on the day that they were told."""
    before = min(datetime.combine(told_on, time.max, NEW_YORK), as_of)
    if not results or not (expected := consensus_for(company, results[0].end, before)):
        return []
    # Unless the service says otherwise, analysts forecast the adjusted earnings of a company that gives them.
    eps_basis = Basis.GAAP if is_plain_gaap or expected.eps_is_gaap else Basis.ADJUSTED
    # They forecast what is listed, which for many foreign companies is a depositary share.
    eps = "eps_per_ads" if any(each.measure == "eps_per_ads" for each in results) else "eps"
    found = []
    for key, value in (
        (("revenue", Basis.GAAP, ""), expected.revenue or None),
        ((eps, eps_basis, ""), expected.eps),
    ):
        result = most_exact(
            each for each in results if each.key == key and each.currency == expected.currency
        )
        if result and value is not None and not _may_be_for_another_share(result, company):
            found.append(Surprise(result, value))
    return found


def _may_be_for_another_share(result: Figure, company: Company) -> bool:
    """Whether it is an ordinary share's EPS, where what is listed is a depositary share."""
    if result.measure != "eps":
        return False
    texts = Document.objects.filter(pk=result.source.document_id or 0).values_list("text", flat=True)
    return any(map(_DEPOSITARY.search, (company.name, *texts)))


def consensus_for(company: Company, quarter_end: date, before: datetime) -> Estimates | None:
    """The last estimates stored for a quarter."""
    stored = snapshots.recent(company, Estimates, before, timedelta(days=120))
    return next((found for _, found in stored if abs(found.quarter_end - quarter_end) <= ROUNDING), None)


def refresh_estimates(company: Company) -> SourceError | None:
    """Stores Yahoo's quote, estimates and ratios. Yahoo drops a consensus once the results are out."""

    def fetch() -> dict[str, Any]:
        if failure := refresh_quote(company, min(QUOTE_ASK_AGAIN, since_the_close)):
            raise failure
        as_of = snapshots.time_of_latest(company, Quote)
        estimates, ratios = yahoo.summary(company.ticker)
        rows = [snapshots.save(company, estimates, as_of)] if estimates else []
        rows += [snapshots.save(company, ratios, as_of)] if ratios else []
        return {"snapshots": rows, "as_of": as_of}

    since_the_close = age_since_the_close(timezone.now())
    max_age = min(ASK_YAHOO_AGAIN, since_the_close)
    return refresh(yahoo.SERVICE, "fundamentals", company.ticker, fetch, max_age=max_age)
