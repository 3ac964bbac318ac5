"""Finds the tables in a document's stored text, each with its heading, unit and columns."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from itertools import compress, dropwhile, islice

from research.financials.readers.tables.cells import across, in_columns, split_row
from research.parsed import CELL
from research.text import currencies
from research.text.dates import MONTH
from research.text.headings import columns_in
from research.text.numbers import Number, power_of
from research.text.periods import YEAR, Period
from research.text.sentences import Span

LONGEST_HEADING = 30
"""In lines. A PDF breaks each column's heading over several."""
LONGEST_LINE = 600
MOST_TABLES, MOST_ROWS = 300, 200
"""More than any report has. Comparing tables takes time with the square of each."""

_SCALE = re.compile(
    r"(?<![\d.,])(?<!\d )\b(thousand|million|billion)s\b|(?<![\d,.])\b(000)(?:['’]?s)?\b|"
    rf"\$ ?(?:in )?(mm|[kmb])\)|(?:\bin|{currencies.BEFORE}) (thousand|million|billion)\b|"
    rf"(?:{currencies.SIGN}|\b{currencies.CODE})['’ ]?(m|mn|mln|mio|bn|k|000)\b|"
    rf"\b(?-i:([MTKk])){currencies.CODE}\b|(?<!\d )\b(million|billion) (?:of )?{currencies.AFTER}\b",
    re.I,
)
_OF_SHARES = re.compile(
    r"except[^)\n]*|(?<!and )(?<!per )(?<!per-)\bshares?(?: \w+)? (?:are )?in \w+(?! and)|\w+s of shares",
    re.I,
)
_NEW_TABLE = re.compile(
    r"\b(?:months|weeks|quarters?|years?) end|^(?!.*\d[,.]\d).*\b20\d\d\b.*\b20\d\d\b|"
    r"^(?:fiscal )?20\d\d\b| \| |\bunaudited|"
    r"\bstatements? of\b|income statements?|balance sheets?|"
    r"\bin (?:million|thousand)s\b(?!\)?:$)|\bguidance|\boutlook",
    re.I,
)
_PER_SHARE = re.compile(r"\bper (?:\w+ ){0,3}(?:share|AD[SR])\b|\bEPS\b", re.I)
_UNDER_PER_SHARE = re.compile(
    r"(?:basic|diluted|assuming dilution|total|net (?:income|earnings|loss)(?: \(loss\))?)\W{0,3}", re.I
)
_LONE_FIGURE = re.compile(r"(?:\d[.,]\d+\)?|\d\d\)|\$)$")
_TOTAL_COLUMN = re.compile(r"\| (?:(?:total|consolidated|company) ?){1,2}$", re.I)
_NOT_SEGMENTS = re.compile(r"gaap|adjust|reported|pro.?forma|predecessor|\b20\d\d\b", re.I)
_A_TITLE = re.compile(r"\b(?:statements?|reconciliations?) of\b|\bsupplementa", re.I)
_CURRENCY = rf"(?:{currencies.SYMBOL}|{currencies.CODE})"
_UNMARKED_CURRENCIES = re.compile(rf"{_CURRENCY}\S{{0,4}}(?: {_CURRENCY}\S{{0,4}})+")
_OVER_A_COLUMN = re.compile(rf"20\d\d|\b{MONTH}\b|\b[1-4]?Q|{_CURRENCY}")
_REVENUE = re.compile(r"^(?:total |net )*(?:revenues?|sales)\b", re.I)
PAGE_HEADER = re.compile(r"\b(?:reports|announces|(?:earnings|press|news) release)\b", re.I)


@dataclass(frozen=True)
class Row:
    label: str
    """Empty for a subtotal that has none."""
    section: str
    """The nearest line above that groups rows, such as "Earnings per share:"."""
    cells: tuple[str, ...]
    span: tuple[int, int]
    opens_section: bool = False


@dataclass(frozen=True)
class Table:
    heading: tuple[str, ...]
    """The lines above the first row: its caption, title, unit and column headings."""
    rows: tuple[Row, ...]
    scale: int | None
    """What to multiply amounts by, if the heading says."""
    currency: str
    """Empty unless its heading or its first row names one."""
    columns: tuple[Period, ...]
    """Empty unless the heading says which period each column covers."""
    numbers: dict[Row, list[Number | None]] = field(compare=False, repr=False)
    """For each row, its number in each column, or an empty list."""
    segments: tuple[str, ...] = ()
    """If it has one period, and a column for each segment before their total: the segments' names."""
    is_assumed: bool = False
    """Its heading does not give its columns' length, so only a sentence can confirm what they hold."""

    @property
    def title(self) -> str:
        """The heading without any paragraph above it."""
        return "\n".join(line for line in self.heading if not _is_prose(line))


def tables_in(text: str, usual_currency: str, usual_months: int | None = None) -> list[Table]:
    """`usual_months` is the length of the one period that the document says it is about."""
    return [_table(heading, rows, usual_currency, usual_months) for heading, rows in blocks_in(text)]


def blocks_in(text: str) -> list[tuple[list[str], list[Row]]]:
    """Returns each table's heading and rows, with its columns not yet read."""
    return [(heading, rows[:MOST_ROWS]) for heading, rows in islice(_blocks(text), MOST_TABLES)]


def scale_in(words: str) -> int | None:
    """Returns what to multiply amounts by, if a heading or a label says."""
    # A heading may give the unit of share counts as well.
    if not (scale := _SCALE.search(_OF_SHARES.sub("", words))):
        return None
    word = next(filter(None, scale.groups()))
    return 1000 if word == "T" else int(10 ** power_of(word))  # As in "TEUR".


def _blocks(text: str) -> Iterator[tuple[list[str], list[Row]]]:
    heading: list[str] = []
    rows: list[Row] = []
    section = per_share = ""
    for between, label, cells, span in _rows(text):
        if not rows or any(_is_prose(each) or _NEW_TABLE.search(each) for each in between):
            if rows:
                yield heading, rows
            heading, rows, section, per_share = _from_last_paragraph(between), [], "", ""
            between = between[-1:]
        # A row that fills only one column looks like a line of text, and opens no section.
        opens_section = bool(between) and not (rows and _LONE_FIGURE.search(between[-1]))
        if opens_section:
            section = _section(between, per_share)
            per_share = next(filter(_PER_SHARE.search, between), per_share)
        rows.append(Row(label, section, cells, span, opens_section))
    if rows:
        yield heading, rows


def _rows(text: str) -> Iterator[tuple[list[str], str, tuple[str, ...], Span]]:
    """Yields each row's label, cells and span, after the other lines since the row before."""
    above: list[re.Match[str]] = []
    is_first = True
    for line in re.finditer(r"[^\n]+", text):
        if not (found := split_row(line[0]) if len(line[0]) <= LONGEST_LINE else None):
            above.append(line)
            continue
        (label, cells), start = found, line.start()
        while above and not is_first and _is_start_of(above[-1][0], label):
            label, start = f"{above[-1][0]} {label}".strip(), above.pop().start()
        yield [match[0] for match in above[-LONGEST_HEADING:]], label, cells, (start, line.end())
        above, is_first = [], False


def _from_last_paragraph(lines: list[str]) -> list[str]:
    return lines[max((at for at, line in enumerate(lines) if _is_prose(line)), default=0) :]


def _is_prose(line: str) -> bool:
    is_long = len(line) > 220 or (len(line) > 70 and line.endswith("."))
    return len(line) > LONGEST_LINE or (is_long and CELL not in line)


def _is_start_of(line: str, label: str) -> bool:
    """Whether a PDF wrapped one label over the line and the row below it."""
    return not (line.endswith(":") or _is_prose(line) or CELL in line) and (
        not label.strip() or label.split()[0].islower()
    )


def _section(lines: list[str], per_share: str) -> str:
    """Returns the section that these lines open. "Diluted:" alone goes on from "Earnings per share:"."""
    if _UNDER_PER_SHARE.fullmatch(lines[-1]) and len(lines) == 1:
        lines = [re.sub(r"(?i)\b(?:basic|diluted)\b", "", per_share), *lines]
    while len(lines) > 1 and _is_start_of(*lines[-2:]):
        lines = [*lines[:-2], " ".join(lines[-2:])]
    first = next((at for at, line in enumerate(lines) if _PER_SHARE.search(line)), len(lines) - 1)
    return re.sub(r"^.*\b20\d\d\b", "", " ".join(lines[first:])).strip(" |")


def _table(heading: list[str], rows: list[Row], usual_currency: str, usual_months: int | None) -> Table:
    heading, rows, own_currency = _in_one_currency(heading, rows, usual_currency)
    whole = "\n".join(heading)
    columns, numbers = _best_columns(heading, rows)
    columns = _shorter_is_smaller(columns, numbers)
    segments: tuple[str, ...] = ()
    if not any(numbers.values()) and (split := _by_segment(heading, rows)):
        columns, segments, numbers = split
    if is_assumed := bool(usual_months and not columns):
        columns, numbers = _best_columns(heading, rows, usual_months)
    return Table(
        tuple(heading),
        tuple(rows),
        scale_in("\n".join([*heading[1:], *heading[:1], rows[0].label])),
        own_currency or currencies.currency_named(" ".join([whole, *rows[0].cells]), usual_currency),
        columns,
        numbers,
        segments,
        is_assumed,
    )


def _in_one_currency(heading: list[str], rows: list[Row], usual: str) -> tuple[list[str], list[Row], str]:
    """Drops the columns that only translate the others, as in "RMB | RMB | US$", and names what is left."""
    marks = next(filter(None, (_currencies_over_columns(line, usual) for line in heading)), [])
    if not marks:
        return heading, rows, ""
    own = max(filter(None, marks), key=lambda mark: (marks.count(mark), mark != "USD"))
    is_kept = [mark in (own, "") for mark in marks]

    def kept(cells: Sequence[str]) -> tuple[str, ...]:
        """A last column, of change, may have no currency above it."""
        return (*compress(cells, is_kept), *cells[len(marks) :])

    def narrowed(line: str) -> str:
        first, *rest = cells = line.split(CELL)
        if len(rest) >= len(marks) and not _OVER_A_COLUMN.search(first):
            return CELL.join([first, *kept(rest)])
        return CELL.join(kept(cells)) if len(cells) >= len(marks) else line

    # A shorter row lacks a cell, and which one is not known.
    whole_rows = [
        replace(row, cells=kept(row.cells) if len(row.cells) >= len(marks) else ("?",)) for row in rows
    ]
    return list(map(narrowed, heading)), whole_rows, own


def _currencies_over_columns(line: str, usual: str) -> list[str]:
    """Returns each column's currency, or "" for a column of change, if the line sets two side by side."""
    cells = line.split() if _UNMARKED_CURRENCIES.fullmatch(line) else line.split(CELL)
    marks = [currencies.currency_named(cell, usual) if len(cell) < 40 else "" for cell in cells]
    marks = list(dropwhile(lambda mark: not mark, marks))
    while marks and not marks[-1]:
        marks.pop()
    return marks if len(set(marks) - {""}) > 1 else []


def _shorter_is_smaller(
    columns: tuple[Period, ...], numbers: dict[Row, list[Number | None]]
) -> tuple[Period, ...]:
    """Swaps two lengths if revenue shows that they were read in the wrong order, as from stacked headings."""
    lengths = sorted({column.months or YEAR for column in columns})
    revenue = next((found for row, found in numbers.items() if found and _REVENUE.search(row.label)), None)
    if len(lengths) != 2 or not revenue:
        return columns
    short, long = (
        [
            each.value
            for column, each in zip(columns, revenue, strict=True)
            if each and column.months == months
        ]
        for months in lengths
    )
    if not (short and len(short) == len(long) and 0 < max(long) < min(short)):
        return columns
    return tuple(replace(column, months=sum(lengths) - (column.months or YEAR)) for column in columns)


def _by_segment(
    heading: list[str], rows: list[Row]
) -> tuple[tuple[Period, ...], tuple[str, ...], dict[Row, list[Number | None]]] | None:
    """Reads a table of one period whose last column is the whole company."""
    names = next((line.split(CELL) for line in reversed(heading) if _TOTAL_COLUMN.search(line)), None)
    periods = (columns_in(" ".join(heading[first:])) for first in reversed(range(len(heading))))
    columns = next(filter(None, periods), ())
    totals = {row: across(row.cells)[-1:] for row in rows}
    if not names or len(columns) != 1 or not any(totals.values()):
        return None
    if _NOT_SEGMENTS.search(" ".join(names)):
        return None
    # The labels' own column may have a heading, such as the unit.
    return columns, tuple(name for name in names[:-1] if not _SCALE.search(name)), totals


def _best_columns(
    heading: list[str], rows: list[Row], usual_months: int | None = None
) -> tuple[tuple[Period, ...], dict[Row, list[Number | None]]]:
    """Tries ever more of the lines above the rows, since a title may name a period too.

    The reading that fits the most rows wins, and among equals the one from the fewest lines.
    """
    best: tuple[Period, ...] = ()
    numbers: dict[Row, list[Number | None]] = {row: [] for row in rows}
    heading = [line for line in heading if not (_is_prose(line) or PAGE_HEADER.search(line))]
    whole, tried = " ".join(heading), {best}
    for first in reversed(range(len(heading))):
        if (columns := columns_in(" ".join(heading[first:]), usual_months)) not in tried:
            tried.add(columns)
            fitted = {row: in_columns(row.cells, columns, whole) for row in rows}
            if sum(map(bool, fitted.values())) > sum(map(bool, numbers.values())):
                best, numbers = columns, fitted
        # A PDF may set the previous page's headings after its rows, just above this table's title.
        if _A_TITLE.search(heading[first]) and re.search(r"\b20\d\d\b", " ".join(heading[first:])):
            break
    return best, numbers
