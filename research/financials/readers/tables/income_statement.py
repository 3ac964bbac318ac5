"""Reads one table's rows for one period, and finds the revenue and its cost in an income statement."""

import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property

from research.financials.figure import EPS_MEASURES, Basis
from research.financials.readers.tables.cells import across, adds_up, is_blank, number_in
from research.financials.readers.tables.labels import Meaning, meaning_of, plain
from research.financials.readers.tables.layout import PAGE_HEADER, Row, Table
from research.text.amounts import Unit
from research.text.headings import columns_in, in_time
from research.text.measures import REPORTED, measure_named
from research.text.numbers import Number
from research.text.periods import Period

TITLE = re.compile(
    r"statements? of (?:consolidated )?(?:\(?\w+\)? )?(?:operations|income|earnings|loss|profit)|"
    r"(?:income|earnings|operations)\)? statements?|results of operations|"
    r"profit (?:and|&) loss (?:account|statement)",
    re.I,
)
_NOT_THE_ACCOUNTS = re.compile(r"non.?gaap|adjusted|reconcil|(?<!and )segment|pro.?forma|percentage of", re.I)
_NOT_RESULTS = re.compile(
    r"guidance|outlook|forecast|targets|expectations|pro.?forma|previously reported|trailing|\b[lt]tm\b", re.I
)
_COSTS = re.compile(r"\bcosts?\b|(?<!interest )\bexpenses?\b|\bgross (?:profit|margin)")
_REVENUE = re.compile(r"\b(?:revenues?|sales)\b")
_TOTAL_REVENUE = re.compile(r"total (?:net |operating )*(?:revenues?|sales)")
_RECOVERED = re.compile(r"^(?:net |operating )*revenues? .*(?:reimburs|recover)")
_COST_OF_REVENUE = re.compile(
    r"(?:total )?costs? of (?:net )?(?:revenues?|sales|(?:goods|products|merchandise) sold)"
)
_PROFITS = ("gross_profit", "gross_margin", "operating_income", "pretax_income", "net_income", *EPS_MEASURES)


@dataclass(frozen=True)
class Entry:
    """A row's numbers for the period and for a year earlier."""

    row: Row
    now: Number
    before: Number | None
    meaning: Meaning | None
    parts: tuple[tuple[str, Number, Number | None], ...] = ()
    """If each segment has a column: its name, and its numbers."""

    def is_a(self, measure: str, basis: Basis = Basis.GAAP) -> bool:
        return self.meaning is not None and (self.meaning.measure, self.meaning.basis) == (measure, basis)


@dataclass(frozen=True)
class Statement:
    """A table, seen through its latest column of one length."""

    table: Table
    column: Period
    entries: tuple[Entry, ...]

    def all_of(self, measure: str, basis: Basis = Basis.GAAP) -> list[Entry]:
        """Returns the rows of the highest rank that hold the measure."""
        found = [(e.meaning.rank, e) for e in self.entries if e.meaning and e.is_a(measure, basis)]
        best = max((rank for rank, _ in found), default=0)
        return [entry for rank, entry in found if rank == best]

    @property
    def is_titled(self) -> bool:
        """Whether its heading calls it the income statement."""
        title = self.table.title
        found = TITLE.search(title)
        return found is not None and not _NOT_THE_ACCOUNTS.search(
            title, title.rfind("\n", 0, found.start()) + 1
        )

    @property
    def is_qualified(self) -> bool:
        """Whether its heading speaks of adjusted figures or of a part of the company."""
        return bool(_NOT_THE_ACCOUNTS.search(self.table.title))

    @property
    def likeness(self) -> int:
        """How much it looks like the consolidated income statement; 0 if it cannot be."""
        has = {name for name in (*_PROFITS, "income_tax", "net_interest_income") if self.all_of(name)}
        if self.all_of("net_income_to_common"):
            has.add("net_income")
        if "eps_per_ads" in has:
            has.add("eps")
        has_top = bool(self.revenue) or "net_interest_income" in has
        if self.is_titled:
            is_whole = has_top or "eps" in has
        else:  # Without a title or EPS, it is as likely a segment's.
            is_whole = "eps" in has and (has_top or "net_income" in has) and not self.is_qualified
        marks = (
            3 * self.is_titled + 4 * ("eps" in has) + 3 * has_top + len(has & {"pretax_income", "income_tax"})
        )
        return marks if is_whole else 0

    @property
    def period(self) -> Period:
        """If the columns give only years, the title may give the day."""
        column = self.column
        titled = (each for line in self.table.title.splitlines() for each in columns_in(line))
        ends = (each.end for each in titled if (each.months, each.year) == (column.months, column.year))
        end = column.end or next(filter(None, ends), None)
        return replace(column, end=end, exact=bool(end))

    @cached_property
    def revenue(self) -> Entry | None:
        """Returns total revenue: the last total above the first cost.

        Sales may be followed by fees, or by a deduction, before the total.
        """
        top = self._above_costs()
        read = {entry.row for entry in self.entries}
        if any(row not in read and _TOTAL_REVENUE.fullmatch(plain(row.label)) for row in self.table.rows):
            return None
        for at, entry in reversed(list(enumerate(top))):
            if _is_total_revenue(entry, is_last=entry is top[-1]):
                return entry
            if entry.is_a("revenue"):
                return None if _is_one_of_several(entry, top[:at], top[at + 1 :]) else entry
        if len(top) > 2 and not top[-1].row.label and _is_under_revenue(top[0]):
            return top[-1] if adds_up([each.now for each in top[:-1]], top[-1].now) else None
        return top[0] if len(top) == 1 and self._opens_with_revenue(top[0].row) else None

    def _opens_with_revenue(self, row: Row) -> bool:
        """A row that stands alone above the costs is the total, whatever kind of revenue it names."""
        is_first = self.table.rows[:2] == tuple(each.row for each in self.entries[:2])
        names_it = re.search(r"revenue|sales$|rental income$", plain(f"{row.section} {row.label}"))
        return self.is_titled and is_first and bool(names_it)

    @property
    def cost_of_revenue(self) -> Entry | None:
        """Returns the cost of revenue, if one row holds all of it."""
        costs = [entry for entry in self.entries if re.search(r"\bcosts? of\b", plain(entry.row.label))]
        whole = [entry for entry in costs if _COST_OF_REVENUE.fullmatch(plain(entry.row.label))]
        is_all = whole and (len(costs) == 1 or plain(whole[0].row.label).startswith("total"))
        return whole[0] if is_all else None

    def _above_costs(self) -> list[Entry]:
        top = []
        for entry in self.entries:
            words = plain(f"{entry.row.section} {entry.row.label}")
            is_cost = _COSTS.search(words) and not (entry.is_a("revenue") or _RECOVERED.search(words))
            if is_cost or (entry.meaning and entry.meaning.measure in _PROFITS):
                break
            if not entry.now.is_percent:
                top.append(entry)
        return top


def _is_under_revenue(entry: Entry) -> bool:
    section = measure_named(plain(entry.row.section))
    return section is not None and section.key == "revenue"


def _is_total_revenue(entry: Entry, is_last: bool) -> bool:
    label = plain(entry.row.label)
    if label.startswith("total") and (entry.is_a("revenue") or (is_last and _REVENUE.search(label))):
        return True
    return _is_under_revenue(entry) and label in ("", "total")


def _is_one_of_several(revenue: Entry, above: Sequence[Entry], below: Sequence[Entry]) -> bool:
    """Whether other revenues stand beside this one, with no total that we know."""
    if any(_is_under_revenue(revenue) or _REVENUE.search(plain(each.row.label)) for each in below):
        return True
    return "net" not in plain(revenue.row.label) and any(each.now.value > revenue.now.value for each in above)


def statement_of(table: Table, months: int) -> Statement | None:
    """Returns the table's latest period of that length, unless it has none or holds no actual results."""
    columns = [column for column in table.columns if column.months == months]
    if not columns or not _holds_results(table):
        return None
    latest = max(columns, key=in_time)
    at = table.columns.index(latest)
    earlier = next((n for n, column in enumerate(table.columns) if column.is_a_year_before(latest)), None)
    return _statement(table, latest, table.numbers, at, earlier)


def statement_at(table: Table, row: Row, at: int, earlier: int | None, months: int) -> Statement | None:
    """Returns the column that holds one of the row's amounts, whatever the heading says of it.

    Only the rows that have as many amounts can be lined up with that one.
    """
    if not _holds_results(table):
        return None
    numbers = {each: amounts_of(each) for each in table.rows}
    alike = {each: found if len(found) == len(numbers[row]) else [] for each, found in numbers.items()}
    return _statement(replace(table, is_assumed=True, segments=()), Period(months), alike, at, earlier)


def amounts_of(row: Row) -> list[Number | None]:
    """Returns the row's cells that are no percentage, with None for a dash."""
    numbers = [number_in(cell) for cell in row.cells if number_in(cell) or is_blank(cell)]
    return [each for each in numbers if not (each and each.is_percent)]


def _holds_results(table: Table) -> bool:
    # A page's running header may well say "Raises Guidance".
    lines = table.title.split("\n")
    return not any(_NOT_RESULTS.search(line) and not PAGE_HEADER.search(line) for line in lines)


def _statement(
    table: Table, column: Period, numbers: Mapping[Row, list[Number | None]], at: int, earlier: int | None
) -> Statement:
    entries = []
    for row in table.rows:
        if (cells := numbers[row]) and (now := cells[at]):
            meaning, before = meaning_of(row, table.title), None if earlier is None else cells[earlier]
            if meaning and meaning.in_cents:
                now, before = replace(now, power=-2), before and replace(before, power=-2)
            entries.append(Entry(row, now, before, _fitting(meaning, now), _parts(table, row)))
    return Statement(table, column, tuple(_after_preferred_dividends(entries)))


def _after_preferred_dividends(entries: Sequence[Entry]) -> Iterator[Entry]:
    """Sets apart what is left for common shareholders, which may be a loss beside a net profit."""
    are_paid = False
    for entry in entries:
        label = plain(entry.row.label)
        if are_paid and entry.meaning and entry.is_a("net_income") and re.search("common|ordinary", label):
            yield replace(entry, meaning=replace(entry.meaning, measure="net_income_to_common"))
        else:
            yield entry
        are_paid = are_paid or bool(entry.now.value and re.search("preferred|preference", label))


def with_year_before(statement: Statement, others: Sequence[Statement]) -> Statement:
    """Fills in a table of one period from its twin for a year earlier, if there is just one."""
    labels = {entry.row.label for entry in statement.entries}
    twins = [
        other
        for other in others
        if len(statement.table.columns) == len(other.table.columns) == 1
        and other.column.is_a_year_before(statement.column)
        and other.table.scale in (statement.table.scale, None)
        and len(labels & {entry.row.label for entry in other.entries}) > len(labels) / 2
    ]
    if len(twins) != 1:
        return statement

    def filled(entry: Entry) -> Entry:
        alike = [each for each in twins[0].entries if each.row.label == entry.row.label]
        if len(alike) != 1:
            return entry
        before = {name: number for name, number, _ in alike[0].parts}
        parts = tuple((name, number, before.get(name)) for name, number, _ in entry.parts)
        return replace(entry, before=alike[0].now, parts=parts)

    return replace(statement, entries=tuple(map(filled, statement.entries)))


def _parts(table: Table, row: Row) -> tuple[tuple[str, Number, Number | None], ...]:
    numbers = across(row.cells)[:-1] if table.segments else []
    if len(numbers) != len(table.segments):
        return ()
    return tuple((name, number, None) for name, number in zip(table.segments, numbers, strict=True) if number)


def _fitting(meaning: Meaning | None, number: Number) -> Meaning | None:
    """Keeps a meaning only if the number is written as that measure would be."""
    if meaning is None:
        return None
    if meaning.measure == "gross_margin" and not number.is_percent:
        return Meaning("gross_profit", meaning.basis, meaning.rank)
    match REPORTED[meaning.measure].unit:
        case Unit.PERCENT:
            # A bank or an insurer writes the sign on its first ratio at most.
            is_a_ratio = REPORTED[meaning.measure].group in ("bank", "insurer") and not number.mark
            fits = number.is_percent or (is_a_ratio and number.places > 0 and abs(number.value) < 200)
        case Unit.PER_SHARE:
            fits = not number.is_percent and number.places - number.power >= 2
        case _:
            # "Net income" may stand under "Basic earnings per share" too.
            fits = (
                not number.is_percent and not number.power and (number.places < 2 or abs(number.value) >= 100)
            )
    return meaning if fits else None
