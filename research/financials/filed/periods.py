"""Works out quarters, years and balances from filed figures, and withholds what fails a sanity test."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator
from dataclasses import replace
from datetime import date, timedelta
from decimal import Decimal
from enum import Enum

from research.financials.figure import MARGINS, Derived, Figure
from research.financials.results import margin_of
from research.text.amounts import ZERO
from research.text.periods import A_QUARTER, HALF_YEAR_DAYS, QUARTER, QUARTER_DAYS, YEAR, YEAR_DAYS, Period

_DAY = timedelta(days=1)
_NEVER_NEGATIVE = ("revenue", "cost_of_revenue", "capital_spending")
_SHARE_COUNTS = ("shares", "diluted_shares")
_FOLLOW_REVENUE = ("gross_profit", "cost_of_revenue", "operating_income")
"""A business that was sold leaves these along with revenue, but stays in net income and cash flow."""
_CASH_FLOWS = ("operating_cash_flow", "capital_spending")
# How far each may exceed revenue, which losses on investments can pull below its largest part.
_PARTS_OF_REVENUE = {"gross_profit": 1.01, "net_interest_income": 1.4, "premiums": 1.4, "rent": 1.4}
# The error, as a share of a quarter's figure, from which a recast rules out subtracting two periods.
# Cash flows are reclassified by small amounts all the time.
_RECAST_MATTERS, _RECAST_OF_CASH_MATTERS = Decimal("0.05"), Decimal("0.2")
_STEADY_SHARES = Decimal("0.03")
ALIKE = Decimal("0.03")


class Fault(Enum):
    """Why a figure is withheld. The value is shown in the gap."""

    NEGATIVE = "it comes out negative"
    BELOW_A_PART = "it is smaller than one of its own parts"
    RECAST = "earlier periods were recast, so it cannot be worked out from them"
    SHARES_CHANGED = "the share count changed too much to work it out from longer periods"
    OUT_OF_SCALE = "it does not fit net income and the share count"
    ABOVE_LIABILITIES = "it exceeds total liabilities"
    ABOVE_REVENUE = "the profit exceeds revenue"
    UNTAGGED = "the filing gives it no tag that we know"
    CONTRADICTED = "another source is far off"


class FiledFigures:
    """One company's figures in its present currency, each as last filed."""

    def __init__(self, figures: Iterable[Figure], contradicted: Iterable[tuple[str, date]] = ()) -> None:
        """`contradicted` names the measures to withhold, each with its period's end."""
        ordered = sorted(figures, key=lambda figure: figure.day)
        amounts = [figure for figure in ordered if figure.measure not in _SHARE_COUNTS]
        self.currency = amounts[-1].currency if amounts else ""
        self.figures = [
            each for each in ordered if each.currency == self.currency or each.measure in _SHARE_COUNTS
        ]
        self._contradicted = set(contradicted)
        self._versions: dict[str, dict[tuple[date, date], list[Figure]]] = defaultdict(dict)
        for figure in self.figures:
            self._versions[figure.measure].setdefault((figure.start, figure.end), []).append(figure)
        self._ending: dict[tuple[str, date], list[Figure]] = {}
        for measure, periods in self._versions.items():
            for (_, end), versions in periods.items():
                self._ending.setdefault((measure, end), []).append(versions[-1])

    def latest(self, *measures: str) -> Figure | None:
        figures = [figure for measure in measures for figure in self._standing(measure)]
        return max(figures, key=lambda figure: (figure.end, figure.start), default=None)

    def balance(self, measure: str, day: date) -> Decimal | None:
        return self._value(measure, day, day)

    def quarter(self, measure: str, end: date) -> Figure | None:
        """Fourth quarters, and cash flows after the first, are filed only as part of a longer period."""
        return self.period(measure, end, QUARTER_DAYS)

    def fiscal_year(self, measure: str, end: date) -> Figure | None:
        return self.period(measure, end, YEAR_DAYS)

    def period(self, measure: str, end: date, length: range) -> Figure | None:
        """Returns the figure for a period of that many days, unless it is missing or withheld."""
        found = self._checked(measure, end, length)
        return found if isinstance(found, Figure) else None

    def compared(self, measure: str, end: date, length: range) -> Figure | None:
        """Returns what `period` does, with the value of a year earlier."""
        figure, before = (self.period(measure, day, length) for day in (end, self.year_before(end)))
        return figure and replace(figure, year_ago=before.value if before else None)

    def fault(self, measure: str, end: date, length: range) -> Fault | None:
        """Returns why `period` withholds the figure, if it does."""
        found = self._checked(measure, end, length)
        return found if isinstance(found, Fault) else None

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
        """Returns the end of the matching period, which drifts by some days in a year of 52 or 53 weeks."""
        ends = (day for measure in ("revenue", "eps", "net_income") for _, day in self._versions[measure])
        matching = [day for day in ends if (end - day).days in YEAR_DAYS]
        usual = end - timedelta(days=365)
        return min(matching, key=lambda day: abs(day - usual), default=usual)

    def debt(self, day: date) -> Decimal | None:
        """Returns borrowings, short and long. None does not prove that there are none."""
        return None if self.debt_fault(day) else self._borrowings(day)

    def debt_fault(self, day: date) -> Fault | None:
        owed, liabilities = self._borrowings(day), self.balance("liabilities", day)
        if owed is not None and owed < 0:
            return Fault.NEGATIVE
        return Fault.ABOVE_LIABILITIES if owed and liabilities and owed > liabilities else None

    def _borrowings(self, day: date) -> Decimal | None:
        return borrowings(lambda measure: self.balance(measure, day))

    def _standing(self, measure: str) -> list[Figure]:
        return [versions[-1] for versions in self._versions[measure].values()]

    def _value(self, measure: str, start: date, end: date) -> Decimal | None:
        versions = self._versions[measure].get((start, end))
        return versions[-1].value if versions else None

    def _checked(self, measure: str, end: date, length: range) -> Figure | Fault | None:
        ending = self._ending.get((measure, end), [])
        if ending and (measure, end) in self._contradicted:
            return Fault.CONTRADICTED
        # The newest, since two filings may start one quarter on different days.
        if reported := [figure for figure in ending if figure.days in length]:
            figure = max(reported, key=lambda each: each.day)
            return self._fault_in(figure) or figure
        if length == QUARTER_DAYS and measure not in _SHARE_COUNTS:
            for whole in ending:
                for part in self._parts_of(whole):
                    if (end - part.end).days in QUARTER_DAYS:
                        return self._difference(whole, part)
        return None

    def _parts_of(self, whole: Figure) -> list[Figure]:
        return [
            each
            for each in self._standing(whole.measure)
            if each.start == whole.start and each.end < whole.end
        ]

    def _difference(self, whole: Figure, latest_part: Figure) -> Figure | Fault:
        # A part that was recast after the whole was filed no longer matches it.
        versions = self._versions[whole.measure][latest_part.start, latest_part.end]
        parts = [*[each for each in versions if each.day <= whole.day][-1:], latest_part]
        if not (part := next((each for each in parts if not self._is_recast(whole, each)), None)):
            return Fault.RECAST
        if whole.measure == "eps":
            counts = [self._value("diluted_shares", each.start, each.end) for each in (whole, part)]
            if counts[0] and counts[1] and abs(counts[0] / counts[1] - 1) > _STEADY_SHARES:
                return Fault.SHARES_CHANGED
        period = Period.between(part.end + _DAY, whole.end)
        quarter = replace(whole.valued(whole.value - part.value), period=period, derived=Derived.DIFFERENCE)
        return self._fault_in(whole) or self._fault_in(part) or self._fault_in(quarter) or quarter

    def _is_recast(self, whole: Figure, part: Figure) -> bool:
        """Whether two periods are on different bases, as after a sale, a spin-off or a split.

        A recast shows in a period's own later versions, or in the comparatives that are filed with it.
        """
        is_original = whole.day == self._versions[whole.measure][whole.start, whole.end][0].day
        is_cash = whole.measure in _CASH_FLOWS
        matters = _RECAST_OF_CASH_MATTERS if is_cash else _RECAST_MATTERS
        for measure in {whole.measure, "revenue"} if whole.measure in _FOLLOW_REVENUE else {whole.measure}:
            histories = [self._history(measure, each, a_year_before=is_original) for each in (whole, part)]
            if not histories[0]:
                continue
            shift, parts_shift = (each[-1].value - each[0].value if each else 0 for each in histories)
            unexplained = abs(shift - Decimal(parts_shift) * whole.days / max(part.days, 1))
            a_quarter = abs(histories[0][-1].value) * A_QUARTER.days / whole.days
            if shift and unexplained > max(matters * a_quarter, abs(Decimal(shift)) / 4):
                return True
        return False

    def _history(self, measure: str, figure: Figure, a_year_before: bool) -> list[Figure]:
        """Returns a measure's versions for the figure's period, or the year before's, up to its filing."""
        apart = YEAR_DAYS if a_year_before else range(1)
        for (start, end), versions in self._versions[measure].items():
            if (figure.start - start).days in apart and (figure.end - end).days in apart:
                return [each for each in versions if each.day <= figure.day]
        return []

    def _fault_in(self, figure: Figure) -> Fault | None:
        if figure.measure in _NEVER_NEGATIVE and figure.value < 0:
            return Fault.NEGATIVE
        if figure.measure == "revenue" and self._is_below_a_part(figure):
            return Fault.BELOW_A_PART
        if figure.measure == "eps" and self._is_out_of_scale(figure):
            return Fault.OUT_OF_SCALE
        return None

    def _is_below_a_part(self, revenue: Figure) -> bool:
        for measure, most in _PARTS_OF_REVENUE.items():
            if (self._value(measure, revenue.start, revenue.end) or 0) > most * float(revenue.value):
                return True
        shorter = self._parts_of(revenue) if revenue.days >= HALF_YEAR_DAYS.start else []
        halved = [part for part in shorter if part.value > 2 * revenue.value]
        return any(not self._is_recast(revenue, part) for part in halved)

    def _is_out_of_scale(self, eps: Figure) -> bool:
        """Whether EPS was tagged in cents, or with the thousands of its statement."""
        income, shares = (self._value(each, eps.start, eps.end) for each in ("net_income", "diluted_shares"))
        return bool(income and shares and abs(eps.value) > max(Decimal(10), 50 * abs(income / shares)))


def as_first_filed(figures: Iterable[Figure], since: date) -> Iterator[Figure]:
    """Yields each quarter's and year's main results as first filed, as its guidance defined them."""
    # A foreign filer's EPS may be for another share than the one that it guides to.
    recent = [each for each in figures if each.end >= since and each.currency == "USD"]
    main = [each for each in recent if each.measure in ("revenue", "gross_profit", "operating_income", "eps")]
    for end in sorted({figure.end for figure in main}):
        day = min(figure.day for figure in main if figure.end == end)
        filed = FiledFigures(figure for figure in recent if figure.day <= day)
        for months, length in ((QUARTER, QUARTER_DAYS), (YEAR, YEAR_DAYS)):
            for figure in _main_results(filed, end, length):
                period, source = replace(figure.period, months=months), replace(figure.source, day=day)
                yield replace(figure, period=period, source=source)


def _main_results(filed: FiledFigures, end: date, length: range) -> list[Figure]:
    if not (revenue := filed.compared("revenue", end, length)) or revenue.value <= 0:
        return []
    margins = (
        margin_of(margin, filed.period(profit, end, length), revenue) for margin, profit in MARGINS.items()
    )
    eps = filed.period("eps", end, length)
    return [*revenue.with_growth(), *filter(None, margins), *([eps] if eps and not eps.derived else [])]


def borrowings(balance: Callable[[str], Decimal | None]) -> Decimal | None:
    """Returns short-term plus long-term debt, given each measure's balance. None if no total can be had."""
    maturing, short = balance("long_debt_due_soon") or ZERO, balance("short_debt") or ZERO
    # Some file all that is due within a year as short-term borrowings, and the maturing part again.
    if maturing and abs(short - (balance("commercial_paper") or ZERO) - maturing) <= ALIKE * maturing:
        soon = short
    else:
        soon = short + maturing
    soon = max(balance("debt_due_soon") or soon, maturing)
    later, whole, stated = map(balance, ("long_debt_due_later", "long_debt", "all_debt"))
    convertible = balance("convertibles_due_later"), balance("convertibles_due_soon")
    if later is not None:
        if (convertible[0] or ZERO) > later:  # Too large to be a part of it, so it is owed besides.
            later += convertible[0] or ZERO
        # What is maturing may be tagged only as a part of the whole.
        return max(later + soon, stated or ZERO) if soon or whole is None else max(later, stated or whole)
    if stated is not None:
        return stated
    if whole is not None:
        # The whole includes a maturing part that is tagged as such. Other current debt is additional.
        return whole + max(soon - maturing, ZERO)
    return (
        None if convertible == (None, None) else (convertible[0] or ZERO) + max(convertible[1] or ZERO, soon)
    )
