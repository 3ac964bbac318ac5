"""The one reading of a release, a call or a report: its tables, its prose and what it says of guidance."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from datetime import timedelta

from research.financials.figure import EPS_MEASURES, Figure, FoundIn, Guidance
from research.financials.readers.plain_results import beside_the_tables, marked_if_plain
from research.financials.readers.prose.passages import announcements_in, figures_in_text
from research.financials.readers.tables.results import OPENING, results_in
from research.financials.results import Results, with_stated_growth
from research.parsed import Part
from research.text.periods import (
    A_QUARTER,
    HALF,
    QUARTER,
    THIS_QUARTER,
    YEAR,
    Period,
    lengths_in,
    period_ended,
    period_in,
    quarter_most_named,
    quarter_reported,
)

LENGTHS = (QUARTER, HALF, 9, YEAR)
CASH_FLOWS = ("operating_cash_flow", "capital_spending")
"""Most releases give these only for the year so far."""

_ANNOUNCES = re.compile(r"\b(?:announced|reported|released)\b[^.\n]{0,80}\bresults\b[^.\n]{0,120}")
_ADJUSTS_EARNINGS = re.compile(
    r"non.GAAP|(?:adjusted|core|operating) (?:diluted|earnings|EPS|net|basis)", re.I
)


@dataclass(frozen=True)
class Reading:
    quarter: Period
    """The quarter that it would be about, as far as it says."""
    figures: tuple[Figure, ...]
    """Each with its period as the document names it."""
    revisions: tuple[Guidance, ...] = ()
    withheld: tuple[str, ...] = ()
    """What its tables give for the period and was left out, and why."""
    uses_adjusted: bool = False
    months: int = QUARTER
    """The length of the period that it reports: a half or a year, if it gives no quarter's results."""

    @property
    def tabled(self) -> list[Figure]:
        """The results in its tables."""
        return [
            each for each in self.figures if each.source.found_in == FoundIn.TABLE and not each.is_guidance
        ]

    @property
    def has_tables(self) -> bool:
        """Whether a table gives the period's results."""
        return bool(self.withheld) or any(each.period.months == self.months for each in self.tabled)

    def is_about(self, period: Period) -> bool:
        """Whether a period, as the document names it, is the one that it reports."""
        quarter = self.quarter
        if period.months != self.months or period.is_next:
            return False
        if period.month and quarter.end and period.month != (quarter.end - timedelta(days=10)).month:
            return False
        if period.quarter and period.quarter != (quarter.quarter or period.quarter):
            return False
        if period.year and not quarter.year and quarter.end:
            # A retailer names a year after the one in which it began.
            return period.year >= (quarter.end - A_QUARTER).year
        return period.year in (None, quarter.year or period.year)


def read_tables(text: str) -> Reading:
    """Reads the financial statements alone, for their quarter."""
    return _from_tables(text, results_in(text, LENGTHS), QUARTER)


def read_whole(
    title: str, text: str, parts: Sequence[Part], names: Sequence[str], *, is_a_call: bool
) -> Reading:
    """Reads the tables, the sentences and the revisions. `names` are the company's."""
    opening, revisions = text[:OPENING], tuple(announcements_in(text, parts, names))
    named, stated = quarter_reported(title, opening[: OPENING // 2]), figures_in_text(text, parts, names)
    if is_a_call:
        # Its opening may name the last report's date, in the legal caution.
        quarter = replace(named, quarter=named.quarter or quarter_most_named(text))
        figures = tuple(marked_if_plain(stated, text, {QUARTER}))
        return Reading(quarter, figures, revisions, uses_adjusted=bool(_ADJUSTS_EARNINGS.search(text)))
    lengths = _lengths_announced(title, opening)
    stated = marked_if_plain(stated, text, lengths)
    said = [
        with_stated_growth(each, stated)
        for each in stated
        if each.source.is_plain and Reading(named, (), months=each.period.months or 0).is_about(each.period)
    ]
    found = results_in(text, LENGTHS, said, min(lengths) if len(lengths) == 1 else None)
    tables = _from_tables(text, found, _length_reported(lengths, found, said))
    quarter = _last_quarter(tables, named, title, opening)
    if tables.months == QUARTER and not (quarter.end or quarter.year):
        # Nothing dates it but a heading, such as "Fourth quarter 2024".
        quarter = next((each.period for each in said if each.period.quarter and each.period.year), quarter)
    reading = replace(tables, quarter=quarter, revisions=revisions)
    tabled = [each for each in tables.tabled if each.period.months == tables.months]
    return replace(reading, figures=(*tables.figures, *beside_the_tables(stated, tabled, text)))


def _lengths_announced(title: str, opening: str) -> set[int]:
    """Returns the lengths of the periods whose results the headline and the lead announce."""
    in_title = lengths_in(title) or ({YEAR} if period_in(title).is_year else set())
    in_lead = {months for lead in _ANNOUNCES.findall(opening)[:2] for months in lengths_in(lead)}
    if in_title == {YEAR}:
        return in_title | in_lead
    return in_title or in_lead or lengths_in(opening[: OPENING // 2])


def _from_tables(text: str, found: Mapping[int, Results], reported: int) -> Reading:
    results = found.get(reported, Results(THIS_QUARTER, ()))
    figures = [
        replace(figure, period=Period(months))
        for months, each in found.items()
        for figure in (*each.figures, *(each.unsettled if months == reported else ()))
        if months == reported
        or (months == YEAR and not figure.segment)
        or (figure.measure in CASH_FLOWS and each.period.end == results.period.end)
    ]
    number = 4 if reported == YEAR else results.period.quarter
    quarter = replace(results.period, months=QUARTER, quarter=number, year=number and results.period.year)
    uses_adjusted = bool(_ADJUSTS_EARNINGS.search(text))
    return Reading(quarter, tuple(figures), (), results.withheld, uses_adjusted, reported)


def _length_reported(named: set[int], tabled: Mapping[int, Results], said: Sequence[Figure]) -> int:
    """Returns the shortest period for which it gives a profit, or else revenue. Many give quarters' sales.

    A longer period never stands in for a quarter that the headline announces and that could not be read.
    """
    allowed = [QUARTER, *(named & {HALF}), *(() if QUARTER in named else named & {YEAR})]
    figures = [*said, *(figure for each in tabled.values() for figure in (*each.figures, *each.unsettled))]
    whole = {(each.period.months, each.measure) for each in figures if not each.segment}
    for measures in (("net_income", *EPS_MEASURES), ("revenue",)):
        for months in allowed:
            if any((months, measure) in whole for measure in measures):
                return months
    return QUARTER if QUARTER in named else allowed[-1]


def _last_quarter(tables: Reading, named: Period, title: str, opening: str) -> Period:
    """Returns the quarter with which the reported period ends."""
    end = tables.quarter.end or period_ended(opening, tables.months)
    if tables.months == QUARTER:
        numbered = tables.quarter if tables.quarter.quarter and not named.year else named
    elif tables.months == YEAR:
        numbered = Period(
            QUARTER, 4, tables.quarter.year or period_in(title).year or (end.year if end else None)
        )
    else:
        year = None if end else tables.quarter.year or next(map(int, re.findall(r"\b20\d\d\b", title)), None)
        numbered = Period(QUARTER, tables.quarter.quarter or 2, year)
    return replace(numbered, end=end, exact=bool(end))
