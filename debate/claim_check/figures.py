"""Reads the figures in a text: amounts with their scale and unit, dates, and numbers that are names."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, replace
from decimal import Decimal
from enum import Enum, auto

from debate.claim_check import notation
from debate.claim_check.words import Spot
from research.text import numbers
from research.text.numbers import power_of
from research.text.periods import ORDINALS

ONE = Decimal(1)
PERCENT = Decimal("0.01")


class Kind(Enum):
    PLAIN = auto()
    MONEY = auto()
    PERCENT = auto()
    YEAR = auto()
    DAY = auto()
    QUARTER = auto()
    NAME = auto()


@dataclass(frozen=True)
class Token:
    """A figure as a text writes it, before anyone knows what it measures."""

    spot: Spot
    number: Decimal
    """The digits as written, with no sign or scale. A day is month * 100 + day."""
    kind: Kind
    scales: tuple[Decimal, ...] = (ONE,)
    """What the number may be multiplied by, likeliest first. The scale of a percentage is 0.01."""
    currency: str = ""
    sign: int = 0
    """1 or -1 where a sign is written."""
    bracketed: bool = False
    """In an accountant's brackets, which may mean a loss or only an outflow."""
    cell: bool = False
    """A table's bare number, whose unit is written elsewhere."""
    name: str = ""
    """What a NAME numbers: "iphone" in "iPhone 16"."""

    @property
    def text(self) -> str:
        return self.spot.text.strip("( |") if not self.bracketed else self.spot.text

    @property
    def value(self) -> Decimal:
        """Its size at its likeliest scale."""
        return self.number * self.scales[0]

    @property
    def is_amount(self) -> bool:
        return self.kind in (Kind.PLAIN, Kind.MONEY, Kind.PERCENT)

    @property
    def is_bare(self) -> bool:
        return self.kind is not Kind.PERCENT and self.scales == (ONE,)


def read_figures(text: str) -> list[Token]:
    """Every figure of a cleaned text, in order."""
    figures = [figure for match in notation.FIGURE.finditer(text) for figure in _read(match)]
    for index in reversed(range(len(figures) - 1)):
        figures[index] = _share_unit(figures[index], figures[index + 1])
    return figures


def read_evidence(text: str) -> list[Token]:
    """As `read_figures`, but bare numbers take the unit that the item states, such as "USD millions"."""
    stated = tuple(
        dict.fromkeys(Decimal(10) ** power_of(word) for word in notation.STATED_SCALE.findall(text))
    )
    currencies = {notation.currency(mark) for mark in notation.CURRENCY_MARK.findall(text)}
    currency = currencies.pop() if len(currencies) == 1 else ""
    figures = []
    for figure in read_figures(text):
        if figure.is_amount and figure.is_bare:
            cell = _is_cell(figure.spot)
            scales = stated or (notation.TABLE_SCALES if cell else ())
            figure = replace(figure, scales=(*scales, ONE), cell=cell)
        figures.append(replace(figure, currency=figure.currency or currency))
    return figures


def _is_cell(spot: Spot) -> bool:
    """Whether a number stands in a table: beside a bar or, as in a PDF's row, another number."""
    if "|" in spot.before[-20:] + spot.after[:4]:
        return True
    return bool(notation.NUMBER_BEFORE.search(spot.before[-20:]) or notation.NUMBER_AFTER.match(spot.after))


def _read(match: re.Match[str]) -> Iterator[Token]:
    spot = Spot(match.string, *match.span())
    if day := notation.day(match):
        yield Token(spot, Decimal(day), Kind.DAY)
        if year := match["iso_year"] or match["us_year"]:
            yield Token(spot, _year(year), Kind.YEAR)
    elif quarter := match["quarter"] or match["quarter_first"] or match["quarter_word"]:
        yield Token(spot, Decimal(ORDINALS.get(quarter.lower(), quarter)), Kind.QUARTER)
        if match["quarter_year"]:
            yield Token(spot, _year(match["quarter_year"]), Kind.YEAR)
    elif match["fiscal_year"]:
        yield Token(spot, _year(match["fiscal_year"]), Kind.YEAR)
    elif match["model"]:
        yield Token(spot, Decimal(match["model_number"]), Kind.NAME, name=match["model"].lower().rstrip("- "))
    elif match["digits"] or match["spelled"]:
        yield _amount(match, spot)


def _year(digits: str) -> Decimal:
    return Decimal(digits if len(digits) == 4 else f"20{digits}")


def _amount(match: re.Match[str], spot: Spot) -> Token:
    number = numbers.number_of(match)
    if match["digits"] == match[0].strip("( )") and (named := _year_or_name(match["digits"], spot)):
        return named
    kind, scale = Kind.MONEY if number.mark else Kind.PLAIN, Decimal(10) ** number.power
    if number.is_percent:
        kind, scale = Kind.PERCENT, PERCENT * PERCENT if number.kind is numbers.Kind.BASIS_POINTS else PERCENT
    currency = notation.currency(number.mark) if number.mark else ""
    return Token(spot, number.digits, kind, (scale,), currency, number.sign, number.bracketed)


def _year_or_name(digits: str, spot: Spot) -> Token | None:
    if not digits.isdigit() or len(digits) > 4:
        return None
    if 1950 <= int(digits) <= 2069:
        return Token(spot, Decimal(digits), Kind.YEAR)
    product = notation.PRODUCT.search(spot.before)
    return Token(spot, Decimal(digits), Kind.NAME, name=product[1].lower()) if product else None


def _share_unit(first: Token, second: Token) -> Token:
    """Gives the first number of a range the second's unit, as in "46 to 47%" and "$5-6 billion"."""
    if not (first.is_amount and second.is_amount and first.is_bare) or second.is_bare:
        return first
    if not notation.RANGE_JOINT.fullmatch(first.spot.source, first.spot.end, second.spot.start):
        return first
    if not first.number / 10 <= second.number <= max(first.number, ONE) * 10:
        return first
    if second.kind is Kind.PERCENT:
        return first if first.kind is Kind.MONEY else replace(first, kind=Kind.PERCENT, scales=second.scales)
    return replace(first, scales=(*second.scales, ONE))
