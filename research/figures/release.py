"""Reads a period's results from the tables of a release or a report.

The income statement gives the main figures. Another table adds to them only if it is about the same period
and the whole company. A figure on which tables disagree, or that fails a sanity test, is withheld.
"""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from decimal import Decimal

from research.figures.cells import Number
from research.figures.columns import QUARTER
from research.figures.figure import GAAP, UNCLEAR, Figure
from research.figures.labels import plain
from research.figures.measures import MEASURES, Unit
from research.figures.results import Line, Results, completed
from research.figures.segments import segments_of
from research.figures.statement import Entry, Statement, statement_of, with_year_before
from research.figures.tables import tables_in

OPENING = 3000
_TIES = ("revenue", "net_income", "eps", "operating_income", "net_interest_income", "pretax_income")
"""A table that repeats one of these from the income statement is about the whole company."""
_READ_APART = {
    ("revenue", GAAP),
    ("operating_expenses", GAAP),
    ("income_tax", GAAP),
    ("interest_expense", GAAP),
}
"""What a label alone cannot settle: a part may have the same name, and a cost either sign."""
_ONLY_OF_THE_WHOLE = {"eps", "ffo_per_share", "affo_per_share", "free_cash_flow", "operating_cash_flow"}
_ONLY_OF_THE_WHOLE |= {"net_interest_margin", "efficiency_ratio", "comparable_sales", "book_value_per_share"}
_OTHER_INCOME = re.compile(r"total other (?:operating )?income")
"""What some banks call their noninterest income."""
_IN_PROSE = re.compile(r"[$€£] ?(\d[\d,]{0,6}(?:\.\d{1,4})?) (million|billion)\b")
_ALL_AMOUNTS_IN = re.compile(
    r"(?:amounts|figures|results)[^.\n]{0,60} in (Canadian|Australian) dollars", re.I
)


def results_in(text: str, months: int = QUARTER) -> Results | None:
    """Returns the results of the latest period of that length, or None if no table states them."""
    statements = [each for table in tables_in(text) if (each := statement_of(table, months))]
    statements = [with_year_before(each, statements) for each in statements]
    candidates = [each for each in statements if each.likeness]
    if not candidates:
        return None
    # A release may reprint earlier quarters.
    dated = [each for each in candidates if each.is_titled] or candidates
    newest = max((each.column.end for each in dated if each.column.end), default=None)
    current = [each for each in candidates if not newest or each.column.end in (newest, None)]
    main = max(current, key=lambda each: each.likeness)
    period = f"{'quarter' if months == QUARTER else 'year'} ended {main.end or ''}".strip()
    stated = _ALL_AMOUNTS_IN.search(text)
    currency = main.table.currency or ({"c": "CAD", "a": "AUD"}[stated[1][0].lower()] if stated else "USD")
    reader = _Reader(text, period, currency, main, _scale(main, text))
    others = [each for each in statements if each is not main and reader.is_same_period(each)]
    lines, withheld = reader.company_lines(others)
    lines += reader.segment_lines([main, *others], lines)
    return completed(Results(main.end, tuple(lines), tuple(withheld), main.column.quarter, main.column.year))


def _scale(main: Statement, text: str) -> int | None:
    """Returns the statement's unit: the one that it names, unless the prose shows another."""
    amounts = [
        (Decimal(digits.replace(",", "")), 10**6 if word == "million" else 10**9)
        for digits, word in _IN_PROSE.findall(text)
    ]
    key_rows = filter(None, (main.revenue, *main.all_of("net_income"), *main.all_of("net_interest_income")))
    values = [abs(entry.now.value) for entry in key_rows]

    def is_borne_out(scale: int) -> bool:
        return any(
            amount >= 1
            and amount.as_tuple().digits[1:]
            and abs(value * scale / size - amount) <= Number(amount).step / 2
            for value in values
            for amount, size in amounts
        )

    borne_out = [scale for scale in (1, 10**3, 10**6, 10**9) if is_borne_out(scale)]
    if main.table.scale:
        return main.table.scale if not borne_out or main.table.scale in borne_out else None
    return borne_out[0] if len(borne_out) == 1 else None


@dataclass(frozen=True)
class _Reader:
    text: str
    period: str
    currency: str
    main: Statement
    scale: int | None

    def is_same_period(self, other: Statement) -> bool:
        ours, theirs = self.main.column, other.column
        if other.table.currency not in ("", self.currency):
            return False
        if ours.end and theirs.end:
            return ours.end == theirs.end
        return ours == theirs or self._is_tied(other)

    def company_lines(self, others: Sequence[Statement]) -> tuple[list[Line], list[str]]:
        """Returns the whole company's figures, and why any was withheld."""
        lines: list[Line] = []
        withheld = [] if self.scale else ["its amounts, since the income statement's unit is in doubt"]
        # A titled table that has no revenue is the statement's second page.
        tied = [each for each in others if self._is_tied(each) or (each.is_titled and not each.revenue)]
        wanted = dict.fromkeys(
            (entry.meaning.measure, entry.meaning.basis)
            for each in (self.main, *others)
            for entry in each.entries
            if entry.meaning
            and entry.meaning.basis != UNCLEAR
            and (entry.meaning.measure, entry.meaning.basis) not in _READ_APART
        )
        for measure, basis in wanted:
            untied = [each for each in others if measure in _ONLY_OF_THE_WHOLE]
            if (measure, basis) == ("eps", GAAP):
                untied = list(filter(self._has_official_eps, untied))
            sources = ([self.main], tied, untied)
            found = next(filter(None, (self._best_lines(each, measure, basis) for each in sources)), [])
            if agreed := _agreed(found):
                lines.append(agreed)
            elif found and measure == "eps":
                withheld.append(f"{found[0].figure.label}, which its tables give in more than one way")
        lines += filter(
            None,
            [self._revenue(lines, tied), self._gross_profit(lines), self._expenses(), self._tax_rate(lines)],
        )
        return lines, withheld

    def segment_lines(self, statements: Sequence[Statement], totals: Sequence[Line]) -> list[Line]:
        """Returns the parts of revenue and of operating income. The finest split leads."""
        splits = [
            split
            for total in totals
            if total.key in (("revenue", GAAP, ""), ("operating_income", GAAP, ""))
            for statement in statements
            for split in self._splits(total, statement)
        ]
        found: dict[tuple[str, str], list[Line]] = {}
        for number, split in enumerate(sorted(splits, key=len, reverse=True)):
            for line in split:
                same_name = found.setdefault((line.figure.measure, line.figure.segment.lower()), [])
                same_name.append(replace(line, split=number))
        return list(filter(None, map(_agreed, found.values())))

    def _splits(self, total: Line, statement: Statement) -> Iterator[list[Line]]:
        measure = total.figure.measure
        for at, entry in enumerate(statement.entries):
            if _is_same(self._line(statement, entry, measure), total) and (
                parts := segments_of(statement.entries, at)
            ):
                about = plain(f"{statement.table.title} {parts[0][1].row.section}")
                if (
                    measure == "revenue"
                    or entry.parts
                    or parts[0][1].is_a(measure)
                    or re.search(r"segment|operating (?:income|profit)", about)
                ):
                    lines = (self._line(statement, part, measure, segment=name) for name, part in parts)
                    yield list(filter(None, lines))

    def _revenue(self, lines: Sequence[Line], tied: Sequence[Statement]) -> Line | None:
        """Returns total revenue. A bank's is its net interest income plus its other income."""
        parts = [
            line
            for line in lines
            if line.key in (("net_interest_income", GAAP, ""), ("noninterest_income", GAAP, ""))
        ]
        others = [entry for entry in self.main.entries if _OTHER_INCOME.fullmatch(plain(entry.row.label))]
        if (
            not self.main.revenue
            and len(others) == len(parts) == 1
            and self.main.all_of("net_interest_income")
        ):
            parts += filter(None, [self._line(self.main, others[0], "noninterest_income")])
        if len(parts) < 2:
            sources = [self.main] if self.main.revenue else [each for each in tied if each.is_titled]
            stated = (self._line(each, each.revenue, "revenue") for each in sources if each.revenue)
            return _agreed(list(filter(None, stated)))
        total = parts[0].plus(parts[1], "revenue", "net interest income plus noninterest income", self.text)
        totals = (line for each in (self.main, *tied) for line in self._lines(each, "revenue", GAAP))
        return next((line for line in totals if _is_same(line, total)), total)

    def _gross_profit(self, lines: Sequence[Line]) -> Line | None:
        revenue, cost = self.main.revenue, self.main.cost_of_revenue
        if not (revenue and cost) or any(line.key == ("gross_profit", GAAP, "") for line in lines):
            return None
        whole, spent = (self._line(self.main, entry, "revenue") for entry in (revenue, cost))
        if not (whole and spent):
            return None
        return whole.plus(spent.signed(-1), "gross_profit", "revenue less its cost", self.text)

    def _expenses(self) -> Line | None:
        """Returns operating expenses. With no gross profit above them, they include the cost of sales."""
        found = self.main.all_of("gross_profit") and _agreed(
            self._lines(self.main, "operating_expenses", GAAP)
        )
        return found.signed(1) if found else None

    def _tax_rate(self, lines: Sequence[Line]) -> Line | None:
        """Returns the tax rate on a profit. The fall to net income tells a charge from a credit."""
        tax, pretax, net = (
            _agreed(self._lines(self.main, measure, GAAP))
            for measure in ("income_tax", "pretax_income", "net_income")
        )
        if not (tax and pretax and net) or any(line.key == ("tax_rate", GAAP, "") for line in lines):
            return None
        charge, profit = abs(tax.figure.value), pretax.figure.value
        if profit <= 0 or abs(profit - charge - net.figure.value) > charge / 2:
            return None
        rate = tax.valued(round(100 * charge / profit, 4), None, "tax_rate")
        return replace(rate, step=Decimal(0), derived="income tax over income before tax")

    def _is_tied(self, other: Statement) -> bool:
        def rows(statement: Statement, measure: str) -> Iterator[Line | None]:
            entries = [
                entry for entry in statement.entries if entry.is_a(measure) or entry.is_a(measure, UNCLEAR)
            ]
            entries += [statement.revenue] if measure == "revenue" and statement.revenue else []
            return (self._line(statement, entry, measure) for entry in entries)

        return any(
            _is_same(theirs, ours)
            for measure in _TIES
            for ours in rows(self.main, measure)
            for theirs in rows(other, measure)
        )

    def _has_official_eps(self, other: Statement) -> bool:
        """Whether a table of its own gives the diluted EPS that the release opens with."""
        entries = [entry for entry in other.all_of("eps") if entry.meaning and entry.meaning.rank]
        is_announced = any(f"${entry.now.value}" in self.text[:OPENING] for entry in entries)
        return is_announced and not other.is_qualified

    def _best_lines(self, statements: Sequence[Statement], measure: str, basis: str) -> list[Line]:
        """Returns the measure's lines from the tables whose labels for it rank highest."""
        ranks = [
            max((e.meaning.rank for e in each.all_of(measure, basis) if e.meaning), default=-1)
            for each in statements
        ]
        best = (each for each, rank in zip(statements, ranks, strict=True) if rank == max(ranks))
        return [line for each in best for line in self._lines(each, measure, basis)]

    def _lines(self, statement: Statement, measure: str, basis: str) -> list[Line]:
        entries = statement.all_of(measure, basis)
        if measure == "eps" and basis == GAAP and entries and _is_basic_only(statement, entries[0]):
            return []
        return list(filter(None, (self._line(statement, entry, measure, basis) for entry in entries)))

    def _line(
        self, statement: Statement, entry: Entry, measure: str, basis: str = GAAP, segment: str = ""
    ) -> Line | None:
        is_money = MEASURES[measure].unit == Unit.MONEY
        own = self.scale if statement is self.main else statement.table.scale or self.scale
        if not (scale := own if is_money else 1):
            return None
        now, before = entry.now.value * scale, entry.before.value * scale if entry.before else None
        if entry.meaning and entry.meaning.loss_only and now > 0:
            if before is not None and before < 0:
                return None  # Either the label is out of date, or brackets mark a profit.
            now, before = -now, before and -before
        span = entry.row.span
        figure = Figure(
            measure, self.period, now, now, self.text[slice(*span)], span, basis, segment, self.currency
        )
        line = Line(figure, before, scale * entry.now.step)
        return line.signed(1) if measure == "capital_spending" else line


def _is_basic_only(statement: Statement, entry: Entry) -> bool:
    """Whether an EPS row that says neither "basic" nor "diluted" has a diluted one that we failed to read."""
    rows = (plain(row.label) for row in statement.table.rows)
    return bool(entry.meaning and not entry.meaning.rank) and any(
        re.search(r"dilut", label) and not re.search(r"shares|weighted", label) for label in rows
    )


def _is_same(one: Line | None, other: Line | None) -> bool:
    """Whether two lines state one value, each to its own precision."""
    if not (one and other):
        return False
    return abs(one.figure.value - other.figure.value) <= max(one.step, other.step) / 2


def _agreed(lines: Sequence[Line]) -> Line | None:
    """Returns the most exact of the lines, if they all state one value."""
    best = min(lines, key=lambda line: (line.step, line.year_ago is None), default=None)
    return best if all(_is_same(line, best) for line in lines) else None
