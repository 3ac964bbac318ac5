"""Works out which quarter or year a statement is about. Ambiguous cases resolve to no period."""

import re
from calendar import month_name
from dataclasses import dataclass
from datetime import date, timedelta

THIS_QUARTER, NEXT_QUARTER, THIS_YEAR, NEXT_YEAR = "this quarter", "next quarter", "full year", "next year"
OTHER = "other"
"""A half, a calendar year, the long term: periods that are never reported as such."""
QUARTER = timedelta(days=91)
USUAL_DELAY = timedelta(days=33)
"""From the end of a quarter to its results."""
SAME_END = timedelta(days=35)

_MONTHS = list(month_name)
_ORDINALS = ["first", "second", "third", "fourth"]
_YEAR = r"(?:20|['’])?(?P<year>\d\d)\b"
_QUARTER = re.compile(
    r"\b(?:Q(?P<number>[1-4])|(?P<ordinal>first|second|third|fourth)[- ](?:fiscal )?quarter)"
    r"(?:['’]s)?(?:,? (?:of )?(?:the )?(?:fiscal |FY ?|year )*(?:20|['’]|(?<=FY))(?P<year>\d\d))?\b",
    re.I,
)
_FISCAL_YEAR = re.compile(
    rf"\b(?:(?:fiscal|full)[- ](?:fiscal )?(?:year )?(?:of )?|FY ?|(?=20\d\d\b)){_YEAR}", re.I
)
_NAMED = re.compile(rf"\b({'|'.join(_MONTHS[1:])}) quarter|quarter ending (?:in )?({'|'.join(_MONTHS[1:])})")
_WORDS = {
    OTHER: r"\bhalf\b|calendar|long[- ](?:er[- ])?term|over time|\bby (?:the end|fiscal|FY|20)|\bexit|"
    r"later this year|(?:six|nine) months|year[- ]to[- ]date|"
    r"run[- ]rate|(?:rest|remainder) of the|per (?:year|quarter)|annuali",
    NEXT_QUARTER: r"(?:next|current|coming) quarter",
    NEXT_YEAR: r"next (?:fiscal )?year",
    THIS_YEAR: r"full[- ](?:fiscal )?year|(?:this|for the) (?:fiscal )?year\b(?![- ]ago)|\bannual\b",
    THIS_QUARTER: r"(?:this|for the|in the) quarter|quarterly",
}
_COMPARED = re.compile(
    r"(?:compared (?:to|with)|versus|\bvs\b|\bfrom (?:the|Q\d|fiscal)|\bthan\b|similar to)[^,;]*", re.I
)


def period_in(sentence: str) -> str:
    """The period that a sentence names; empty if it names none, `OTHER` if it names several."""
    sentence = _COMPARED.sub("", sentence)
    worded = {label for label, words in _WORDS.items() if re.search(words, sentence, re.I)}
    quarters = {_quarter_label(match) for match in _QUARTER.finditer(sentence)}
    months = {f"{match[1] or match[2]} quarter" for match in _NAMED.finditer(sentence)}
    if OTHER in worded or len(quarters) > 1 or len(months) > 1:
        return OTHER
    if named := quarters or months or worded & {NEXT_QUARTER}:
        return OTHER if THIS_YEAR in worded else named.pop()
    if years := {f"FY20{match['year']}" for match in _FISCAL_YEAR.finditer(sentence)}:
        return years.pop() if len(years) == 1 and THIS_QUARTER not in worded else OTHER
    return OTHER if len(worded) > 1 else next(iter(worded), "")


def _quarter_label(match: re.Match[str]) -> str:
    number = match["number"] or _ORDINALS.index(match["ordinal"].lower()) + 1
    return f"Q{number} FY20{match['year']}" if match["year"] else f"Q{number}"


def quarter_reported(title: str, opening: str) -> tuple[int | None, int | None]:
    """The fiscal quarter and year that a release or call is about."""
    if joined := re.search(r"fiscal (20\d\d)Q([1-4])", title):
        return int(joined[2]), int(joined[1])
    for text in (title, opening):
        if quarter := _QUARTER.search(text):
            near = (title, opening[max(0, (at := opening.find(quarter[0])) - 30) : at + 45])
            fiscal = (match for t in near for match in _FISCAL_YEAR.finditer(t) if not match[0].isdigit())
            year = quarter["year"] or next((match["year"] for match in fiscal), None)
            return int(_quarter_label(quarter)[1]), 2000 + int(year) if year else None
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
        month = _MONTHS.index(label.split()[0])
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
            return year.as_year() if named_year == year.end.year else None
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
    named = month in _MONTHS and _ends_in(reported, _MONTHS.index(month))
    return reported if label == THIS_QUARTER or named else None


def _ends_in(period: Period, month: int) -> bool:
    ends = (date(period.end.year + offset, month, 28) for offset in (-1, 0, 1))
    return any(abs(end - period.end) <= SAME_END for end in ends)
