"""Works out which quarter or year a statement is about. Ambiguous cases resolve to no period."""

import re
from collections import Counter
from dataclasses import dataclass
from datetime import date, timedelta

from research.figures.prose.periods import (
    MONTHS,
    NEXT_QUARTER,
    NEXT_YEAR,
    OTHER,
    QUARTER_NAME,
    THIS_QUARTER,
    THIS_YEAR,
    YEAR_NAME,
    period_in,
    quarter_label,
)

__all__ = [
    "NEXT_QUARTER",
    "OTHER",
    "THIS_QUARTER",
    "THIS_YEAR",
    "Period",
    "in_words",
    "period_in",
    "period_promised",
    "period_reported",
    "quarter_most_named",
    "quarter_reported",
]

QUARTER = timedelta(days=91)
USUAL_DELAY = timedelta(days=33)
"""From the end of a quarter to its results."""
SAME_END = timedelta(days=35)


def in_words(label: str) -> str:
    """Returns a period's label as words to follow "in", or "" if it names no period."""
    if label in ("", OTHER):
        return ""
    if label.startswith(("Q", "FY")):
        return label.replace(" FY", " of fiscal ").replace("FY", "fiscal ")
    return {THIS_QUARTER: "the quarter"}.get(label, f"the {label}")


def quarter_most_named(text: str) -> int | None:
    """Returns the quarter that a call names most, for one whose opening does not say what it reports."""
    named = Counter(int(quarter_label(match)[1]) for match in QUARTER_NAME.finditer(text))
    return named.most_common(1)[0][0] if named else None


def quarter_reported(title: str, opening: str) -> tuple[int | None, int | None]:
    """The fiscal quarter and year that a release or call is about."""
    if joined := re.search(r"fiscal (20\d\d)Q([1-4])", title):
        return int(joined[2]), int(joined[1])
    for text in (title, opening):
        if quarter := QUARTER_NAME.search(text):
            near = (title, opening[max(0, (at := opening.find(quarter[0])) - 30) : at + 45])
            fiscal = (match for t in near for match in YEAR_NAME.finditer(t) if not match[0].isdigit())
            year = quarter["year"] or next((match["year"] for match in fiscal), None)
            return int(quarter_label(quarter)[1]), 2000 + int(year) if year else None
    return None, None


@dataclass(frozen=True)
class Period:
    end: date
    """Exact, or worked out to within some weeks."""
    is_year: bool = False
    quarter: int | None = None
    year: int | None = None
    exact: bool = False

    def matches(self, other: "Period") -> bool:
        numbered_alike = None in (self.quarter, other.quarter) or self.quarter == other.quarter
        return self.is_year == other.is_year and abs(self.end - other.end) <= SAME_END and numbered_alike

    def after(self, quarters: int) -> "Period":
        if not self.quarter:
            return Period(self.end + quarters * QUARTER)
        years, index = divmod(self.quarter - 1 + quarters, 4)
        return Period(self.end + quarters * QUARTER, False, index + 1, self.year and self.year + years)

    def as_year(self) -> "Period":
        return Period(self.end, True, None, self.year, self.exact)

    def __str__(self) -> str:
        if self.exact:
            return f"the {'year' if self.is_year else 'quarter'} ended {self.end}"
        if self.year:
            return f"fiscal {self.year}" if self.is_year else f"Q{self.quarter} of fiscal {self.year}"
        return f"the {'year' if self.is_year else 'quarter'} to about {self.end:%B %Y}"


def period_promised(label: str, reported: Period, with_results: bool) -> Period | None:
    """Resolves the period `label` in guidance, given the last quarter that the company had reported."""
    if label in (NEXT_QUARTER, THIS_QUARTER):
        # Between reports, "next quarter" may be the one under way or the one after.
        return reported.after(1) if with_results else None
    if label.endswith(" quarter"):
        month = MONTHS.index(label.split()[0])
        ahead = (reported.after(quarters) for quarters in (1, 2, 3))
        return next((period for period in ahead if _ends_in(period, month)), None)
    if not reported.quarter:
        return None
    named_year = int(label[-4:]) if "FY" in label else None
    if label.startswith("Q"):
        period = reported.after((int(label[1]) - reported.quarter) % 4)
        fits = period.end > reported.end and named_year in (None, period.year or period.end.year)
        return period if fits else None
    under_way = 4 - reported.quarter % 4
    if named_year:
        year = reported.after(under_way)
        if not year.year:
            # A retailer names a year that ends in January after the one in which it began.
            return year.as_year() if named_year in (year.end.year, (year.end - QUARTER).year) else None
        return (
            reported.after(under_way + 4 * (named_year - year.year)).as_year()
            if named_year >= year.year
            else None
        )
    if label == NEXT_YEAR:
        return reported.after(8 - reported.quarter).as_year()
    return reported.after(under_way).as_year() if label == THIS_YEAR else None


def period_reported(label: str, reported: Period) -> Period | None:
    """Resolves the period `label` of a result, in a document about the quarter `reported`."""
    if label == THIS_YEAR or label.startswith("FY"):
        same_year = label == THIS_YEAR or int(label[2:]) == (reported.year or reported.end.year)
        return reported.as_year() if same_year and reported.quarter == 4 else None
    if label.startswith("Q"):
        same_year = "FY" not in label or int(label[-4:]) == (reported.year or reported.end.year)
        return reported if int(label[1]) == reported.quarter and same_year else None
    month = label.split()[0]
    named = month in MONTHS and _ends_in(reported, MONTHS.index(month))
    return reported if label == THIS_QUARTER or named else None


def _ends_in(period: Period, month: int) -> bool:
    ends = (date(period.end.year + offset, month, 28) for offset in (-1, 0, 1))
    return any(abs(end - period.end) <= SAME_END for end in ends)
