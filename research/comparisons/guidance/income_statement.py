"""Reads results off the income statement of a release or a report, which rounds less than its prose."""

import re
from collections.abc import Iterator
from decimal import Decimal

from research.comparisons.guidance.measures import MEASURES, SCALES, Range, Stated
from research.comparisons.guidance.periods import THIS_QUARTER, THIS_YEAR
from research.documents.sentences import Span, is_data_row, lines
from research.parsed import CELL

LONGEST = 4000
TITLE = re.compile(
    r"^(?:unaudited |condensed )*consolidated "
    r"(?:statements? of (?:operations|income|earnings)|income statements?)[^|\n]{0,40}$",
    re.I | re.M,
)
_LENGTHS = {
    THIS_QUARTER: r"three months|1[34] weeks|(?:thirteen|fourteen) weeks|quarters?",
    THIS_YEAR: r"twelve months|5[23] weeks|fifty-\w+ weeks|years?",
    "": r"\w+ (?:months|weeks)",
}
_ROWS = {
    "revenue": r"total (?:net )?(?:revenues?|sales)|(?:net )?revenues?(?:, net)?|net sales",
    "gross_margin": r"(?:total )?gross (?:profit|margin)",
    "operating_expenses": r"total operating expenses",
    "operating_margin": r"operating income(?: \(loss\))?|income(?: \(loss\))? from operations",
    "before_tax": r"(?:income|earnings) before (?:provision for )?income tax(?:es)?",
    "tax_rate": r"provision for income taxes|income tax expense",
    "eps": r"diluted(?: (?:net income|earnings) per (?:common )?share)?",
}
_SHARE_OF = {"gross_margin": "revenue", "operating_margin": "revenue", "tax_rate": "before_tax"}
_CELL = re.compile(r"\$? ?(\(|-)?\$? ?(\d[\d,]*(?:\.\d+)?) ?\)?")

Row = tuple[list[Decimal], Span]


def results_in(text: str) -> list[Stated]:
    """Returns the results in the first statement with simple columns: one a year for each period length."""
    for title in TITLE.finditer(text):
        spans = list(lines(text, title.end(), min(len(text), title.end() + LONGEST)))
        first = next((at for at, span in enumerate(spans) if _is_figures(text[slice(*span)])), 0)
        header = " ".join(text[slice(*span)] for span in spans[:first])
        scale = re.search(r"in (million|thousand)s", header, re.I)
        years = [int(year) for year in re.findall(r"\b20\d\d\b", header)]
        lengths = re.findall(rf"\b({'|'.join(_LENGTHS.values())}) ended", header, re.I)
        if scale and lengths and len(years) in (2 * len(lengths), 3 * len(lengths)):
            width = len(years) // len(lengths)
            rows = _rows(text, spans[first:], len(years))
            return [
                figure
                for at, length in enumerate(lengths)
                for figure in _column(
                    rows, range(width * at, width * (at + 1)), years, length, SCALES[scale[1].lower()]
                )
            ]
    return []


def _is_figures(line: str) -> bool:
    return is_data_row(line) and not re.search(r"\b20\d\d\b", line)


def _rows(text: str, spans: list[Span], columns: int) -> dict[str, Row]:
    rows: dict[str, Row] = {}
    for span in spans:
        label, *cells = text[slice(*span)].split(CELL)
        found = [match for cell in cells if (match := _CELL.fullmatch(cell))]
        values = [Decimal(match[2].replace(",", "")) * (-1 if match[1] else 1) for match in found]
        name = next((name for name, words in _ROWS.items() if re.fullmatch(words, label, re.I)), "")
        if name == "eps" and not all(value.as_tuple().exponent == -2 for value in values):
            continue  # The count of diluted shares.
        if name and len(values) == columns and (name not in rows or label.lower().startswith("total")):
            rows[name] = (values, span)
        if "eps" in rows:
            break
    # With no gross profit above it, "total operating expenses" includes the cost of sales.
    if "gross_margin" not in rows:
        rows.pop("operating_expenses", None)
    return rows


def _column(
    rows: dict[str, Row], columns: range, years: list[int], length: str, scale: int
) -> Iterator[Stated]:
    period = next(label for label, words in _LENGTHS.items() if re.fullmatch(words, length, re.I))
    now, before, *_ = sorted(columns, key=lambda column: -years[column])
    if not period or years[now] - years[before] != 1 or len({years[at] for at in columns}) < len(columns):
        return

    def stated(measure: str, value: Decimal, span: Span) -> Stated:
        return Stated(False, measure, "", period, Range(value, value, MEASURES[measure].unit), *span)

    for name, (values, span) in rows.items():
        if name in _SHARE_OF:
            if (whole := rows.get(_SHARE_OF[name])) and whole[0][now] > 0:
                yield stated(name, 100 * values[now] / whole[0][now], span)
        elif name in MEASURES:
            yield stated(name, values[now] * (1 if name == "eps" else scale), span)
        if name == "revenue" and values[before] > 0:
            yield stated("revenue_growth", 100 * (values[now] / values[before] - 1), span)
