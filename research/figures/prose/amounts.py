"""Finds the amounts and ranges in a text, and writes them back."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, replace
from decimal import Decimal

from research import wording
from research.figures.measures import Unit

DOLLARS, PER_SHARE, PERCENT = "USD", "USD per share", "percent"
AT_LEAST, AT_MOST = "at least", "up to"
SCALES = {
    **dict.fromkeys(("billion", "bn", "b"), 10**9),
    **dict.fromkeys(("million", "mn", "mm", "m"), 10**6),
    "thousand": 10**3,
}
HIGHEST_PER_SHARE = 1000


@dataclass(frozen=True)
class Range:
    low: Decimal
    high: Decimal
    unit: str
    """A currency's code, the same with " per share", or `PERCENT`."""
    worded: str = ""
    """The company's words for a band, such as "high teens"; or `AT_LEAST` or `AT_MOST` for an open end."""

    @property
    def middle(self) -> Decimal:
        return (self.low + self.high) / 2

    @property
    def kind(self) -> Unit:
        if self.unit == PERCENT:
            return Unit.PERCENT
        return Unit.PER_SHARE if self.unit.endswith(" per share") else Unit.MONEY

    def negated(self) -> "Range":
        flipped = {AT_LEAST: AT_MOST, AT_MOST: AT_LEAST}.get(self.worded, self.worded)
        return Range(0 - self.high, 0 - self.low, self.unit, flipped)

    def __str__(self) -> str:
        ends = " to ".join(dict.fromkeys(written(end, self.unit) for end in (self.low, self.high)))
        if self.worded in (AT_LEAST, AT_MOST):
            return f"{self.worded} {ends}"
        if self.worded:
            return f"{'a decline of ' * (self.high < 0)}{self.worded} (taken as {ends})"
        return f"about {ends}" if self.low == self.high else ends


@dataclass(frozen=True)
class Amount:
    """A range and where it is written."""

    range: Range
    start: int
    end: int
    signed: bool = False
    """Its own words say which side of zero it is on, so a "decline" or "loss" before it adds nothing."""


_CURRENCIES = {"$": "USD", "US$": "USD", "C$": "CAD", "A$": "AUD", "€": "EUR", "£": "GBP"}
_ONE = re.compile(
    r"(?<![\w.'’/])(?P<minus>(?:minus|negative) |(?<![\d%] )(?<![%)])[-−])?(?P<plus>\+|plus |positive )?"
    r"(?P<open>\()?(?P<currency>(?:US|[CA])?\$|[€£]|(?:USD|EUR|GBP|CHF)(?= ?\d))? ?(?P<inner>\(|-(?=\d))?"
    r"(?P<number>\d+(?:,\d{3})*(?:\.\d+)?|\.\d+)(?P<shut>\))?"
    r"(?:\s?(?P<scale>[bm]illion|thousand|bn|m[nm]|[bm])\b|\s?(?P<percent>%|percent\b|per cent\b)|"
    r" (?P<cents>cents?)\b)?(?P<closed>\))?"
    r"(?P<share>,? (?:per|an?) (?:(?:fully|diluted|basic|common|ordinary|FFO)[ -]){0,3}(?:share|unit|ADS)\b)?"
    r"(?![\w%]|[.,]\d)",
    re.I,
)
_LEVEL = r"(?:low|mid|high|upper)"
_BAND = r"(?:(?:single|double)(?:[- ]+digits?)?|teens?|[2-9]0(?:%?s|%(?: range)?))"
_WORDED = re.compile(
    rf"\b(?P<first>{_LEVEL})(?:(?:[- ]+(?P<first_band>{_BAND}))?[- ]+to[- ]+(?P<last>{_LEVEL}))?"
    rf"[- ]+(?P<band>{_BAND})(?!\w)",
    re.I,
)
_FALL = r"(?:down|declin\w+|decreas\w+|lower)"
_RISE = r"(?:up|increas\w+|growth|higher)"
_JOIN = re.compile(
    rf"(?: (?P<fell>{_FALL}))?\s*(?:(?P<and>and)|to|[-–—]+)\s*(?:an? |about |approximately )?"
    rf"(?:(?:(?P<fall>{_FALL}|loss)|(?P<rise>{_RISE}|income|earnings|profit)) (?:of )?)?",
    re.I,
)
_FLAT_TO = re.compile(rf"\b(?:flat|break-?even) to (?:an? )?(?:(?P<fall>{_FALL})|{_RISE})? ?(?:of )?$", re.I)
_TO_FLAT = re.compile(rf"(?: {_FALL})? to (?:flat|break-?even)\b")
_FLOOR = re.compile(
    r"(?:at least|(?:more|greater|better) than|in excess of|exceed|above|over|north of) $", re.I
)
_CEILING = re.compile(r"(?:(?<!go )(?<!be )up to|(?:less|no more|lower) than|below|under|at most) $", re.I)
_OR_MORE = re.compile(r"\+(?!/)|[- ]plus\b(?! or)| or (?:more|better|higher|greater)\b")
_TOLERANCE = re.compile(r",? (?:respectively,? )?\(?(?:plus or minus|\+/-|±) ?", re.I)
_ENDS_A_SUM = re.compile(r"[.,;]|$| (?:to \d|and \d|for\b|up\b|down\b|dollars)")
_BASIS_POINTS = re.compile(r" ?(?:basis points|bps)", re.I)


def amounts_in(text: str, *, ranges: bool = True, scale: int = 0) -> list[Amount]:
    """Returns the amounts that have a unit, in order.

    Without `ranges`, "rose $2 million to $40 million" is two amounts. `scale` is a table's unit for sums
    that state none.
    """
    bands = [Amount(band, *match.span()) for match in _WORDED.finditer(text) if (band := range_of(match))]
    numbers = [m for m in _ONE.finditer(text) if not any(b.start <= m.start() < b.end for b in bands)]
    return sorted([*bands, *_numeric(text, numbers, ranges, scale)], key=lambda amount: amount.start)


def _numeric(text: str, numbers: list[re.Match[str]], ranges: bool, scale: int) -> Iterator[Amount]:
    read_to = 0
    for at, number in enumerate(numbers):
        if number.start() < read_to:
            continue
        amount = _pair(text, numbers[at : at + 3], scale) if ranges else None
        if not amount and (single := _value(number, number, scale)):
            amount = Amount(single, *number.span(), signed=single.low < 0 or bool(number["plus"]))
            amount = _opened(text, amount) if ranges else amount
        if amount:
            read_to = amount.end
            yield amount


def _pair(text: str, numbers: list[re.Match[str]], scale: int) -> Amount | None:
    """Returns the range that the first two numbers make, if they make one."""
    if len(numbers) < 2 or not (join := _JOIN.fullmatch(text, numbers[0].end(), numbers[1].start())):
        return None
    one, other = numbers[:2]
    before = text[max(0, one.start() - 40) : one.start()].lower()
    if join["and"] and not re.search(r"(?:between|range)\b[^$%,]*$", before):
        return None
    # "Raised by 3 cents to $1.93" and "from $1.5 billion to $1.6 billion" each end at a new figure.
    goes_on = len(numbers) > 2 and re.match(r",? to ", text[other.end() :])
    moves_from = re.search(r"(?<!range )(?<!ranging )(?<!anywhere )from $", before) and not goes_on
    if (moves_from or before.endswith("by ")) and not (one["percent"] and before.endswith("by ")):
        return None
    first, second = _value(one, other, scale), _value(other, one, scale)
    if not first or not second or first.unit != second.unit:
        return None
    low, high = first.low, second.low
    after = re.match(rf" (?:({_FALL})|{_RISE})\b", text[other.end() :]) if join["fell"] else None
    signed = bool(join["fall"] or join["rise"] or join["fell"] or low < 0 or high < 0)
    if join["fell"] or (signed and re.search(rf"(?:{_FALL}|loss)\b[^$%,]{{0,20}}$", before)):
        low = -abs(low)
    if join["fall"] or (after and after[1]):
        high = -abs(high)
    unordered = signed or re.search(rf"{_FALL}|loss", before)
    if low > high and not (unordered and (one["currency"] or one["percent"])):
        return None
    return Amount(Range(min(low, high), max(low, high), first.unit), one.start(), other.end(), signed)


def _value(number: re.Match[str], other_end: re.Match[str], scale: int) -> Range | None:
    """Parses one number, which may take its unit from the other end of its range: "$15.1 to 15.3 billion".

    The Decimal's exponent preserves how many digits were written.
    """
    value = Decimal(number["number"].replace(",", ""))
    in_brackets = (number["inner"] or number["open"]) and (number["shut"] or number["closed"])
    is_an_aside = number["open"] and number["closed"] and (number["scale"] or number["share"])
    if number["minus"] or number["inner"] == "-" or (in_brackets and not is_an_aside):
        value = value.copy_negate()
    suffixed = number if any(number.group("scale", "percent", "cents", "share")) else other_end
    if suffixed["percent"]:
        return None if number["currency"] else Range(value, value, PERCENT)
    if suffixed["cents"]:
        return Range(value.scaleb(-2), value.scaleb(-2), PER_SHARE)
    # A transcript often drops the dollar sign: "revenue of 2.6 billion, up 5%".
    is_bare_sum = len(suffixed["scale"] or "") > 2 and _ENDS_A_SUM.match(suffixed.string, suffixed.end())
    if not (sign := (number["currency"] or other_end["currency"] or "$" * bool(is_bare_sum)).upper()):
        return None
    currency = _CURRENCIES.get(sign, sign)
    if times := SCALES[suffixed["scale"].lower()] if suffixed["scale"] else scale:
        value = value.scaleb(len(str(times)) - 1)
    return Range(
        value, value, currency if times or abs(value) >= HIGHEST_PER_SHARE else f"{currency} per share"
    )


def _opened(text: str, amount: Amount) -> Amount:
    """Applies the words around a single figure: "at least", "flat to up" or "plus or minus 2%"."""
    before, point = text[max(0, amount.start - 30) : amount.start], amount.range
    if flat := _FLAT_TO.search(before):
        from_zero = replace(point, low=Decimal(0))
        span = amount.start - len(flat[0]), amount.end
        return Amount(from_zero.negated() if flat["fall"] else from_zero, *span, signed=True)
    if to_flat := _TO_FLAT.match(text, amount.end):
        return Amount(
            Range(-abs(point.low), Decimal(0), point.unit), amount.start, to_flat.end(), signed=True
        )
    if (tolerance := _TOLERANCE.match(text, amount.end)) and (size := _ONE.match(text, tolerance.end())):
        return replace(amount, range=widened(point, text, amount.end), end=size.end())
    if bound := _CEILING.search(before) or _FLOOR.search(before):
        worded = AT_MOST if bound.re is _CEILING else AT_LEAST
        return replace(amount, range=replace(point, worded=worded), start=amount.start - len(bound[0]))
    if or_more := _OR_MORE.match(text, amount.end):
        return replace(amount, range=replace(point, worded=AT_LEAST), end=or_more.end())
    return amount


def range_of(match: re.Match[str]) -> Range | None:
    """Returns the range that the matched words stand for, such as "low to mid single digits"."""
    if not (worded := _WORDED.fullmatch(match[0])):
        return next((amount.range for amount in amounts_in(match[0])), None)
    low = _band(worded["first"], worded["first_band"] or worded["band"])
    high = _band(worded["last"] or worded["first"], worded["band"])
    words = " ".join(re.split("[- ]+", match[0].lower()))
    return Range(Decimal(low), Decimal(high + 2), PERCENT, words) if low and high else None


def _band(level: str, band: str) -> int:
    """Returns the lowest of the three points that a level and a band mean, or 0 if they mean no range."""
    step = {"low": 1, "mid": 4}.get(level.lower(), 7)
    if band.lower().startswith("double"):
        return 11 if step == 1 else 0
    return step + (int(band[:2]) if band[0].isdigit() else 10 if band.lower().startswith("teen") else 0)


def widened(amount: Range, text: str, at: int) -> Range:
    """Widens the amount by a "plus or minus 2%" found at offset `at`."""
    tolerance = _TOLERANCE.match(text, at)
    if not tolerance or not (number := _ONE.match(text, tolerance.end())):
        return amount
    if _BASIS_POINTS.match(text, number.end()):
        size = Decimal(number["number"].replace(",", "")) / 100
    elif stated := _value(number, number, 0):
        is_relative = stated.unit == PERCENT and amount.unit != PERCENT
        size = abs(stated.low * amount.low / 100 if is_relative else stated.low)
    else:
        return amount
    return Range(amount.low - size, amount.high + size, amount.unit)


def as_rounded(amount: Range) -> Range:
    """Returns the range that rounds to this figure: $44 billion is 43.5 to 44.5."""
    slack = Decimal(1).scaleb(int(amount.low.as_tuple().exponent)) / 2
    return Range(amount.low - slack, amount.high + slack, amount.unit)


def written(value: Decimal, unit: str) -> str:
    sign, size = "negative " * (value < 0), abs(value)
    if unit == PERCENT:
        return sign + f"{size:,.{2 if size == round(size, 2) else 1}f}".rstrip("0").rstrip(".") + "%"
    currency = "$" if unit.startswith(DOLLARS) else f"{unit[:3]} "
    if unit.endswith(" per share"):
        return f"{sign}{currency}{size:.2f}"
    return f"{sign}{currency}{wording.count(size, 3 if 10**9 <= size < 10**10 else 2, trim=True)}"
