"""Reads guidance from a table: a row for each measure, and a column for each period, basis or revision."""

import re
from collections.abc import Iterator, Sequence

from research.documents.figures.outlook_columns import ACTUAL, GUIDED, PERIOD, PREVIOUS, columns_under
from research.documents.figures.stated import Stated
from research.documents.sentences import Span
from research.figures.measures import REPORTED, Mention, Unit, in_unit, mentions
from research.figures.prose import links, scope
from research.figures.prose.amounts import SCALES, Range, amounts_in
from research.figures.prose.periods import OTHER, period_in
from research.figures.prose.revisions import action_between
from research.parsed import CELL

MOST_LINES = 60

Value = tuple[Range | None, str]
"""A cell's amount, or None for a blank, and the words between it and the one before."""

_BLANK = r"\bN/?[AM]\b|(?<=\| )[—–-]+(?= \||$)|\bunchanged\b|\bno change\b"
_FIRST_VALUE = re.compile(
    rf"\||[~$€£]|(?<![\w('’,.])\(?[-+]?\d[\d.,]*\)?(?: ?%| ?(?:to|[-–]) ?\d)|{_BLANK}", re.I
)
_RUNS_ON = re.compile(r"[~$€£]|\(?\d[\d.]*\)?%|[bm]illion\b|\((?:previous|prior)", re.I)
_FOOTNOTE = re.compile(r"\(\w\)|\*+|(?<=[a-z])\d(?:,\d)*\b")
_SCALE = re.compile(r"\b(billion|million|thousand)s?\b", re.I)
_HEDGE = re.compile(r"(?:\b(?:approximately|about|of|range|between|to be|is|are|expected)\b|[:~\s])+$", re.I)
_BARE_SUM = re.compile(r"(?<=\| )(?=\(?\d[\d,.]*\)?(?: ?(?:to|[-–]) ?[\d,.]+)?(?: \||$))(?!20\d\d)")
_SAYS_NOTHING = re.compile(
    r"growth|guidance|outlook|range|change|(?:attributable|available|from continuing).*", re.I
)
_ROUGH = re.compile(r"[\d%)Bn] ?(?:to|[-–—]) ?\(?\$?\(?\d|~|approximately|about|\bLow\b", re.I)
_ANOTHER_SUBJECT = re.compile(
    r"(?:months|weeks|quarter|year) ended|consolidated (?:statements?|balance)|^about |conference call|"
    r"(?:results|highlights)$",
    re.I,
)
_GROWTH_ROW = re.compile(r"(?:Y/Y|YoY|year[- ]over[- ]year|%)? ?(?:growth|change)(?: \(?Y/Y\)?)?", re.I)
_NO_MEASURE = re.compile(
    r"\b(?:change|growth|impact|FX|mid-?point|plus|less|add|adjustments?|other|total)\b", re.I
)


def is_row(line: str) -> bool:
    """Whether the line is a label and its values, and no sentence."""
    label = _label(line)
    is_short = CELL in line or (len(line) < 130 and not re.search(r"[a-z]{2}\.$|[;,]$", line))
    return (
        is_short
        and bool(label)
        and len(label.split()) <= 12
        and any(_values(_BARE_SUM.sub("$", line[len(label) :]), 1))
    )


def tables_among(lines: list[str], caption: str) -> Iterator[tuple[int, int]]:
    """Yields the first and past-the-last index of each table of guidance in a run of short lines.

    A table opens at a heading that speaks of guidance, or at once under such a caption.
    """
    rows = [is_row(line) or bool(_RUNS_ON.match(line)) for line in lines]
    opens = [at for at, line in enumerate(lines) if not rows[at] and GUIDED.search(line) and len(line) < 130]
    read_to = 0
    for first in [0, *opens] if caption else opens:
        if first < read_to:
            continue
        is_headed = not rows[first] and bool(GUIDED.search(lines[first]))
        while first > read_to and not rows[first - 1] and PERIOD.fullmatch(lines[first - 1]):
            first -= 1
        last = min(len(lines), first + MOST_LINES)
        ends = (
            at for at in range(first + is_headed, last) if not rows[at] and _is_another_subject(lines[at])
        )
        stop = next(ends, last)
        has_ranges = any(_ROUGH.search(line) for line in lines[first:stop])
        first_row = rows.index(True, first, stop) if any(rows[first:stop]) else None
        if first_row is not None and (has_ranges or (is_headed and first_row - first < 6)):
            read_to = stop
            yield first, stop


def _is_another_subject(line: str) -> bool:
    return bool(_ANOTHER_SUBJECT.search(line)) and not GUIDED.search(line)


def rows_in(text: str, lines: Sequence[Span], caption: str, period: str) -> Iterator[Stated]:
    """Yields the guidance in a table's lines. `period` is for a table whose headings name none."""
    headings: list[str] = []
    above, is_under_way = "", False
    for start, end in _joined(text, lines):
        row = text[start:end]
        if not is_row(row):
            if is_under_way and (CELL in row or period_in(row)):
                headings, is_under_way = [], False
            headings += [] if is_under_way else [row]
            continue
        is_under_way, label = True, _label(row)
        name = (
            above + " growth" if above and _GROWTH_ROW.fullmatch(_FOOTNOTE.sub("", label).strip()) else label
        )
        above = label
        yield from _row(name, row[len(label) :], headings, caption, period, (start, end))


def _joined(text: str, lines: Sequence[Span]) -> list[Span]:
    """Joins each line that has values and no label to the one above, as a PDF wraps a row."""
    rows: list[Span] = []
    for start, end in lines:
        if rows and _RUNS_ON.match(text, start) and " in " not in text[start:end]:
            start = rows.pop()[0]
        rows.append((start, end))
    return rows


def _label(row: str) -> str:
    first = _FIRST_VALUE.search(re.sub(r"\([^)\d]*\)", lambda aside: " " * len(aside[0]), row))
    label = row[: first.start()] if first else ""
    return re.sub(r"(?i)(?:\b(?:at least|up to|flat to \w*|down|up|between)\s*)+$", "", label)


def _values(cells: str, scale: int) -> list[Value]:
    found: list[tuple[int, int, Range | None]] = [
        (*blank.span(), None) for blank in re.finditer(_BLANK, cells, re.I)
    ]
    for amount in amounts_in(cells, scale=scale):
        fell = not amount.signed and re.search(r"(?i)(?:down|decline of|loss of) $", cells[: amount.start])
        found.append((amount.start, amount.end, amount.range.negated() if fell else amount.range))
    found.sort(key=lambda value: value[0])
    ends = [0, *(end for _, end, _ in found)]
    return [(value, cells[last:start]) for last, (start, _, value) in zip(ends, found, strict=False)]


def _row(
    label: str, cells: str, headings: list[str], caption: str, period: str, span: Span
) -> Iterator[Stated]:
    name = " ".join(_HEDGE.sub("", re.sub(r"\(.*?\)", "", _FOOTNOTE.sub("", label))).strip("•●-▪ \n").split())
    if re.search(r"(?i)\bshares\b|share count", name):
        return
    named = next(iter(mentions(name)), None)
    is_per_share = bool(re.search(r"per (?:\w+ ){0,2}share|\bEPS\b", label, re.I))
    unit = next(filter(None, map(_SCALE.search, (label, *headings, caption))), None)
    if named or "$" in cells:  # Only a column's first sum may carry the currency sign.
        cells = _BARE_SUM.sub("$", cells)
    values = _values(cells, SCALES[unit[1].lower()] if unit and not is_per_share else 0)
    if re.search(r"(?i)\blow\b.*\bhigh\b", " ".join(headings)):
        values = _paired(values)
    plain = [value for value in values if not links.PREVIOUS.search(value[1])]
    columns = columns_under(headings or [caption], len(plain), period_in(name) or period)
    previous = [
        (column, value) for column, (value, _) in zip(columns, plain, strict=True) if column.role == PREVIOUS
    ]
    previous += [(columns[0], value) for value, words in values if columns and links.PREVIOUS.search(words)]
    found: list[Stated] = []
    for column, (value, words) in zip(columns, plain, strict=True):
        if not value or column.role in (PREVIOUS, ACTUAL):
            continue
        measure, segment = _measure(name, named, value, is_per_share)
        if "loss" in name.lower() and not re.search(r"(?i)income|earnings", name) and value.low > 0:
            value = value.negated()
        basis = links.basis_in(words) or links.basis_in(name) or column.basis
        olds = (old for at, old in previous if old and (at.period, old.unit) == (column.period, value.unit))
        action = next((action_between(old, value) for old in olds), "")
        # The steps of a reconciliation are not guidance.
        if measure in REPORTED or (measure and "reconcil" not in " ".join([caption, *headings]).lower()):
            found.append(Stated(True, measure, basis, column.period or OTHER, value, *span, segment, action))
    # Two values that no heading tells apart are both left.
    yield from (each for each in found if sum(each.key == other.key for other in found) == 1)


def _paired(values: list[Value]) -> list[Value]:
    """Joins the values under "Low" and "High" into ranges."""
    if len(values) % 2:
        return []
    return [
        (_between(low, high), words)
        for (low, words), (high, _) in zip(values[::2], values[1::2], strict=True)
    ]


def _between(one: Range | None, other: Range | None) -> Range | None:
    return Range(min(one.low, other.low), max(one.high, other.high), one.unit) if one and other else None


def _measure(name: str, named: Mention | None, value: Range, is_per_share: bool) -> tuple[str, str]:
    """Returns the row's measure and segment, or empty strings if the value is no amount of it."""
    if not named or scope.name_in(_SAYS_NOTHING.sub("", name[named.end :])):
        is_a_count = value.kind == Unit.PER_SHARE and not is_per_share
        return "" if is_a_count else _own_measure(name), ""
    meant = in_unit(named.measure, value.kind)
    # A percentage in a profit's row is as likely its margin as its growth.
    is_unsure = meant and meant.growth_of == named.measure.key != "revenue" and not links.MOVE.search(name)
    if not meant or is_unsure:
        return "", ""
    return meant.key, "" if value.kind == Unit.PER_SHARE else scope.name_in(name[: named.start])


def _own_measure(name: str) -> str:
    """Returns a label that the table of measures lacks as a measure's name, if it can stand alone."""
    if _NO_MEASURE.search(name) or len(name) > 50:
        return ""
    words = re.sub(r"(?i)^(?:non-GAAP|GAAP|adjusted) ", "", name).split()
    return " ".join(word.lower() if word.istitle() and "&" not in word else word for word in words)
