"""Reads a period's results from the tables of a release or a report.

The income statement gives the main figures. Another table adds to them only if it is about the same period
and the whole company. A figure on which tables disagree, or that their arithmetic belies, is left unsettled.
"""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

from research.financials.figure import (
    EPS_MEASURES,
    Basis,
    Derived,
    Figure,
    FoundIn,
    Source,
    Witness,
    WitnessKind,
)
from research.financials.readers.echoes import Prose
from research.financials.readers.tables.arithmetic import is_belied, proof_of
from research.financials.readers.tables.choice import (
    SCALES,
    is_a_part,
    is_misread,
    main_statement,
    statements_of,
)
from research.financials.readers.tables.income_statement import Entry, Statement
from research.financials.readers.tables.labels import plain
from research.financials.readers.tables.layout import Table, scale_in, tables_in
from research.financials.readers.tables.segments import segments_of
from research.financials.results import HEADLINE_MEASURES, Results
from research.text.amounts import Amount, Unit
from research.text.currencies import BEFORE, currency_named, usual_currency
from research.text.measures import MEASURES
from research.text.periods import QUARTER, Period

OPENING = 3000
_REVENUE = ("revenue", Basis.GAAP, "")
_TIES = (
    *("revenue", "net_income", "net_income_to_common", *EPS_MEASURES),
    *("operating_income", "net_interest_income", "pretax_income"),
)
"""A table that repeats one of these from the income statement is about the whole company."""
_READ_APART = {
    ("revenue", Basis.GAAP),
    ("operating_expenses", Basis.GAAP),
    ("income_tax", Basis.GAAP),
    ("interest_expense", Basis.GAAP),
}
"""What a label alone cannot settle: a part may have the same name, and a cost either sign."""
_ONLY_OF_THE_WHOLE = {
    *EPS_MEASURES,
    "ffo_per_share",
    "affo_per_share",
    "free_cash_flow",
    "operating_cash_flow",
}
_ONLY_OF_THE_WHOLE |= {"net_interest_margin", "efficiency_ratio", "comparable_sales", "book_value_per_share"}
_ONLY_OF_THE_WHOLE |= {"return_on_assets"}
_OTHER_INCOME = re.compile(r"total other (?:operating )?income")
"""What some banks call their noninterest income."""
_THOUSANDS = re.compile(r"thousands|(?<![\d,.])000", re.I)


def results_in(
    text: str,
    lengths: Sequence[int] = (QUARTER,),
    said: Sequence[Figure] = (),
    usual_months: int | None = None,
) -> dict[int, Results]:
    """Returns the results of the latest period of each length in months, where a table states them.

    `said` is what plain sentences give. `usual_months` is the one length that the document is about, if any.
    """
    prose = Prose(text, usual_currency(text))
    tables = tables_in(text, prose.currency, usual_months)
    found = {months: _results(tables, months, said, prose) for months in lengths}
    return {months: results for months, results in found.items() if results}


def _results(tables: Sequence[Table], months: int, said: Sequence[Figure], prose: Prose) -> Results | None:
    revenues = (each for each in said if (each.key, each.period.months) == (_REVENUE, months))
    statements, revenue = statements_of(tables, months), next(revenues, None)
    if not (main := main_statement(tables, statements, revenue, prose)):
        return None
    currency = main.table.currency or prose.currency or (revenue.currency if revenue else "")
    reader = _Reader(prose.text, main.period, currency, main, _scale(main, prose))
    others = [each for each in statements if each is not main and reader.is_same_period(each)]
    figures, rivals = reader.company_figures(others, prose)
    figures += reader.segment_figures([main, *others], figures)
    withheld = () if reader.scale else ("its amounts, since the income statement's unit is in doubt",)
    results = Results(main.period, tuple(figures), withheld).completed()
    checked = [reader.with_witnesses(each, others, prose) for each in results.figures]
    unsettled = [_unsettled(reader.with_witnesses(each, others, prose)) for each in rivals]
    unsettled += [each for each in checked if not each.source.is_plain]
    return replace(
        results, figures=tuple(each for each in checked if each.source.is_plain), unsettled=tuple(unsettled)
    )


def _unsettled(figure: Figure) -> Figure:
    return replace(figure, source=replace(figure.source, is_plain=False))


def _scale(main: Statement, prose: Prose) -> int | None:
    """Returns the statement's unit: the one that it names, unless the prose shows another."""
    amounts = (each.amount for sentence in prose.sentences for each in sentence.phrases)
    sums = [each for each in amounts if each.unit == Unit.MONEY and abs(each.low) >= 10 * each.step]
    # Prose may write its sums in the tables' thousands too.
    if main.table.scale or _THOUSANDS.search(prose.text):
        sums = [each for each in sums if each.step > 1]
    key_rows = filter(None, (main.revenue, *main.all_of("net_income"), *main.all_of("net_interest_income")))
    values = [abs(entry.now.value) for entry in key_rows]

    def is_borne_out(scale: int) -> bool:
        return any(abs(value * scale - abs(each.low)) <= each.step / 2 for value in values for each in sums)

    borne_out = list(filter(is_borne_out, SCALES))
    if main.table.scale:
        return main.table.scale if not borne_out or main.table.scale in borne_out else None
    return borne_out[0] if len(borne_out) == 1 else None


@dataclass(frozen=True)
class _Reader:
    text: str
    period: Period
    currency: str
    main: Statement
    scale: int | None

    def is_same_period(self, other: Statement) -> bool:
        ours, theirs = self.main.column, other.column
        if other.table.currency not in ("", self.currency) or is_misread(other, self.main):
            return False
        if other.table.is_assumed or self.main.table.is_assumed:
            return self._is_tied(other)
        if ours.end and theirs.end:
            return ours.end == theirs.end
        return ours == theirs or self._is_tied(other)

    def company_figures(self, others: Sequence[Statement], prose: Prose) -> tuple[list[Figure], list[Figure]]:
        """Returns the whole company's figures, and then the rivals for an EPS that has several values."""
        figures: list[Figure] = []
        rivals: list[Figure] = []
        # A titled table that has no revenue is the statement's second page.
        tied = [each for each in others if self._is_tied(each) or (each.is_titled and not each.revenue)]
        wanted = dict.fromkeys(
            (entry.meaning.measure, entry.meaning.basis)
            for each in (self.main, *others)
            for entry in each.entries
            if entry.meaning
            and entry.meaning.basis != Basis.UNCLEAR
            and (entry.meaning.measure, entry.meaning.basis) not in _READ_APART
        )
        for measure, basis in wanted:
            untied = [each for each in others if measure in _ONLY_OF_THE_WHOLE]
            if measure in EPS_MEASURES and basis == Basis.GAAP:
                untied = list(filter(self._has_official_eps, untied))
            sources = ([self.main], tied, untied)
            found = next(filter(None, (self._best_figures(each, measure, basis) for each in sources)), [])
            if agreed := _agreed(found):
                figures.append(agreed)
            elif measure in EPS_MEASURES:
                rivals += found
        figures += filter(
            None,
            [
                self._without_other_income(prose) or self._revenue(figures, tied),
                self._gross_profit(figures),
                self._expenses(),
                self._tax_rate(figures),
            ],
        )
        return figures, rivals

    def with_witnesses(self, figure: Figure, others: Sequence[Statement], prose: Prose) -> Figure:
        """Adds its row, its table's arithmetic and a sentence that repeats it. Says if it can stand alone."""
        figure = figure.witnessed_by(figure.as_witness(WitnessKind.TABLE))
        if not figure.segment and (echo := prose.echo_of(figure)):
            figure = figure.witnessed_by(echo)
        entry = next((each for each in self.main.entries if each.row.span == figure.source.span), None)
        if not entry or figure.measure not in HEADLINE_MEASURES or figure.key[1:] != (Basis.GAAP, ""):
            return figure
        if proof := proof_of(self.main, entry, figure.measure):
            row = proof.row.span
            figure = figure.witnessed_by(Witness(WitnessKind.ARITHMETIC, self.text[slice(*row)], row))
        has_eps = any(map(self.main.all_of, EPS_MEASURES))
        if figure.measure == "revenue":
            is_ambiguous = not has_eps and any(is_a_part(self.main, each) for each in others)
        else:  # A column that only a sentence chose is sure for the revenue's row alone.
            is_ambiguous = not self.main.column.year
        # A depositary share is several of the shares that the table counts.
        is_unsound = figure.measure != "eps_per_ads" and is_belied(self.main, entry, figure.measure)
        return _unsettled(figure) if is_ambiguous or is_unsound else figure

    def segment_figures(self, statements: Sequence[Statement], totals: Sequence[Figure]) -> list[Figure]:
        """Returns the parts of revenue and of operating income. The finest split leads."""
        splits = [
            split
            for total in totals
            if total.key in (("revenue", Basis.GAAP, ""), ("operating_income", Basis.GAAP, ""))
            for statement in statements
            for split in self._splits(total, statement)
        ]
        found: dict[tuple[str, str], list[Figure]] = {}
        for number, split in enumerate(sorted(splits, key=len, reverse=True)):
            for figure in split:
                same_name = found.setdefault((figure.measure, figure.segment.lower()), [])
                same_name.append(replace(figure, split=number))
        return list(filter(None, map(_agreed, found.values())))

    def _splits(self, total: Figure, statement: Statement) -> Iterator[list[Figure]]:
        measure = total.measure
        for at, entry in enumerate(statement.entries):
            if _is_same(self._figure(statement, entry, measure), total) and (
                parts := segments_of(statement.entries, at)
            ):
                about = plain(f"{statement.table.title} {parts[0][1].row.section}")
                if (
                    measure == "revenue"
                    or entry.parts
                    or parts[0][1].is_a(measure)
                    or re.search(r"segment|operating (?:income|profit)", about)
                ):
                    figures = (self._figure(statement, part, measure, segment=name) for name, part in parts)
                    yield list(filter(None, figures))

    def _revenue(self, figures: Sequence[Figure], tied: Sequence[Statement]) -> Figure | None:
        """Returns total revenue. A bank's is its net interest income plus its other income."""
        parts = [
            figure
            for figure in figures
            if figure.key in (("net_interest_income", Basis.GAAP, ""), ("noninterest_income", Basis.GAAP, ""))
        ]
        others = [entry for entry in self.main.entries if _OTHER_INCOME.fullmatch(plain(entry.row.label))]
        if (
            not self.main.revenue
            and len(others) == len(parts) == 1
            and self.main.all_of("net_interest_income")
        ):
            parts += filter(None, [self._figure(self.main, others[0], "noninterest_income")])
        if len(parts) < 2:
            sources = [self.main] if self.main.revenue else [each for each in tied if each.is_titled]
            stated = (self._figure(each, each.revenue, "revenue") for each in sources if each.revenue)
            return _agreed(list(filter(None, stated)))
        total = self._sum(parts[0], parts[1], "revenue", Derived.BANK_REVENUE)
        totals = (
            figure for each in (self.main, *tied) for figure in self._figures(each, "revenue", Basis.GAAP)
        )
        return next((figure for figure in totals if _is_same(figure, total)), total)

    def _without_other_income(self, prose: Prose) -> Figure | None:
        """Returns the sales above a "total revenues and other income", if the prose gives those instead."""
        total = self.main.revenue
        if not total or "other income" not in plain(total.row.label):
            return None
        above = self.main.entries[: self.main.entries.index(total)]
        rows = (total, *(each for each in above if each.is_a("revenue")))
        figures = (self._figure(self.main, each, "revenue") for each in rows)
        return next((each for each in figures if each and prose.echo_of(each)), None)

    def _gross_profit(self, figures: Sequence[Figure]) -> Figure | None:
        revenue, cost = self.main.revenue, self.main.cost_of_revenue
        if not (revenue and cost) or any(
            figure.key == ("gross_profit", Basis.GAAP, "") for figure in figures
        ):
            return None
        whole, spent = (self._figure(self.main, entry, "revenue") for entry in (revenue, cost))
        if not (whole and spent):
            return None
        return self._sum(whole, _signed(spent, -1), "gross_profit", Derived.LESS_COST)

    def _expenses(self) -> Figure | None:
        """Returns operating expenses. With no gross profit above them, they include the cost of sales."""
        found = self.main.all_of("gross_profit") and _agreed(
            self._figures(self.main, "operating_expenses", Basis.GAAP)
        )
        return _signed(found, 1) if found else None

    def _tax_rate(self, figures: Sequence[Figure]) -> Figure | None:
        """Returns the tax rate on a profit. The fall to net income tells a charge from a credit."""
        tax, pretax, net = (
            _agreed(self._figures(self.main, measure, Basis.GAAP))
            for measure in ("income_tax", "pretax_income", "net_income")
        )
        if not (tax and pretax and net) or any(
            figure.key == ("tax_rate", Basis.GAAP, "") for figure in figures
        ):
            return None
        charge, profit = abs(tax.value), pretax.value
        if profit <= 0 or abs(profit - charge - net.value) > charge / 2:
            return None
        rate = tax.valued(round(100 * charge / profit, 4), None, "tax_rate")
        return replace(rate, derived=Derived.TAX_RATE)

    def _is_tied(self, other: Statement) -> bool:
        def rows(statement: Statement, measure: str) -> Iterator[Figure | None]:
            entries = [
                entry
                for entry in statement.entries
                if entry.is_a(measure) or entry.is_a(measure, Basis.UNCLEAR)
            ]
            entries += [statement.revenue] if measure == "revenue" and statement.revenue else []
            return (self._figure(statement, entry, measure) for entry in entries)

        return any(
            _is_same(theirs, ours)
            for measure in _TIES
            for ours in rows(self.main, measure)
            for theirs in rows(other, measure)
        )

    def _has_official_eps(self, other: Statement) -> bool:
        """Whether a table of its own gives the diluted EPS that the release opens with."""
        entries = [e for key in EPS_MEASURES for e in other.all_of(key) if e.meaning and e.meaning.rank]
        amounts = (rf"{BEFORE} ?\(?{re.escape(str(abs(entry.now.value)))}(?!\d)" for entry in entries)
        is_announced = any(re.search(amount, self.text[:OPENING]) for amount in amounts)
        return is_announced and not other.is_qualified

    def _best_figures(self, statements: Sequence[Statement], measure: str, basis: Basis) -> list[Figure]:
        """Returns the measure's figures from the tables whose labels for it rank highest."""
        ranks = [
            max((e.meaning.rank for e in each.all_of(measure, basis) if e.meaning), default=-1)
            for each in statements
        ]
        best = (each for each, rank in zip(statements, ranks, strict=True) if rank == max(ranks))
        return [figure for each in best for figure in self._figures(each, measure, basis)]

    def _figures(self, statement: Statement, measure: str, basis: Basis) -> list[Figure]:
        entries = statement.all_of(measure, basis)
        is_eps = measure in EPS_MEASURES and basis == Basis.GAAP
        if is_eps and entries and _is_basic_only(statement, entries[0]):
            return []
        found = list(filter(None, (self._figure(statement, entry, measure, basis) for entry in entries)))
        # A second row may translate the first.
        return [each for each in found if each.currency in ("", self.currency)] or found

    def _figure(
        self, statement: Statement, entry: Entry, measure: str, basis: Basis = Basis.GAAP, segment: str = ""
    ) -> Figure | None:
        is_money = MEASURES[measure].unit == Unit.MONEY
        own = self.scale if statement is self.main else statement.table.scale or self.scale
        if not (scale := (scale_in(entry.row.label) or own) if is_money else 1):
            return None
        now, before = entry.now.value * scale, entry.before.value * scale if entry.before else None
        if entry.meaning and entry.meaning.loss_only and now > 0:
            if before is not None and before < 0:
                return None  # Either the label is out of date, or brackets mark a profit.
            now, before = -now, before and -before
        span = entry.row.span
        source = Source(FoundIn.TABLE, span, self.text[slice(*span)], is_plain=True)
        named = entry.row.label if is_money else f"{entry.row.section} {entry.row.label} {entry.now.mark}"
        currency = currency_named(named, self.currency) or self.currency
        amount = Amount.of(now, MEASURES[measure].unit, currency, scale * entry.now.step)
        figure = Figure(measure, self.period, amount, source, basis, segment, year_ago=before)
        return _signed(figure, 1) if measure == "capital_spending" else figure

    def _sum(self, one: Figure, other: Figure, measure: str, how: Derived) -> Figure:
        """Returns the sum of two figures, quoting the rows from the one to the other."""
        before = None if one.year_ago is None or other.year_ago is None else one.year_ago + other.year_ago
        edges = [*(one.source.span or ()), *(other.source.span or ())]
        source = replace(one.source, span=(min(edges), max(edges)), quote=self.text[min(edges) : max(edges)])
        return replace(one.valued(one.value + other.value, before, measure), source=source, derived=how)


def _signed(figure: Figure, sign: int) -> Figure:
    """Statements print a cost with brackets or without."""
    return figure.valued(sign * abs(figure.value), figure.year_ago and sign * abs(figure.year_ago))


def _is_basic_only(statement: Statement, entry: Entry) -> bool:
    """Whether an EPS row that says neither "basic" nor "diluted" has a diluted one that we failed to read."""
    rows = (plain(row.label) for row in statement.table.rows)
    return bool(entry.meaning and not entry.meaning.rank) and any(
        re.search(r"dilut", label) and not re.search(r"shares|weighted", label) for label in rows
    )


def _is_same(one: Figure | None, other: Figure | None) -> bool:
    """Whether two figures state one value, each to its own precision."""
    if not (one and other):
        return False
    return abs(one.value - other.value) <= max(one.amount.step, other.amount.step) / 2


def _agreed(figures: Sequence[Figure]) -> Figure | None:
    """Returns the most exact of the figures, if they all state one value."""
    best = min(figures, key=lambda figure: (figure.amount.step, figure.year_ago is None), default=None)
    return best if all(_is_same(figure, best) for figure in figures) else None
