"""Finds the amounts in prose, joining numbers into the ranges, bands and bounds that their words make."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from decimal import Decimal

from research.text import currencies
from research.text.amounts import AT_LEAST, AT_MOST, ZERO, Amount, Unit
from research.text.numbers import NUMBER, Kind, Number, number_of

SMALLEST_TOTAL = 1000
"""A smaller sum with no scale is no total. It stands only beside a measure that is for a share."""

_PER_SHARE = re.compile(
    r",? (?:per|an?) (?:(?:fully|diluted|basic|and|common|ordinary|FFO)[ -]){0,4}(?:share|unit|ADS)\b", re.I
)
_GLUED_BEFORE, _GLUED_AFTER = re.compile(r"[\w.'’/]"), re.compile(r"[\w%]|[.,]\d")
_SAYS_PLUS = re.compile(r"(?:\+|plus |positive )$", re.I)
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
_ENDS_A_SUM = re.compile(r"[.,;]|$| (?:to \d|and \d|for\b|up\b|down\b)")
_HAS_AMOUNT = re.compile(
    rf"(?:{currencies.BEFORE}|{currencies.SCALED_CODE}) ?\(?[\d.]|\.\d\d?p\b|"
    rf"\d ?(?:%|per ?cent|cents|pence|(?:[mb]|tr)illion|{currencies.SCALED_CODE})"
)


@dataclass(frozen=True)
class Phrase:
    """The words that state an amount."""

    amount: Amount
    start: int
    end: int
    signed: bool = False
    """Its own words say which side of zero it is on, so a "decline" or "loss" before it adds nothing."""
    for_a_share: bool = False
    """It says "a share", or is written to the cent."""


@dataclass(frozen=True)
class _Term:
    """A number with the words that cling to it: a closing bracket, or "a share"."""

    number: Number
    start: int
    end: int
    per_share: bool
    may_be_a_sum: bool
    """A transcript often drops the currency: "revenue of 2.6 billion, up 5%"."""

    @property
    def for_a_share(self) -> bool:
        return self.per_share or self.number.step < Decimal("0.1")

    @property
    def has_unit(self) -> bool:
        return bool(self.number.power or self.number.is_percent or self.per_share)


def has_amount(text: str) -> bool:
    """Whether the text holds a sum or a rate, which a headline or a pleasantry does not."""
    return bool(_HAS_AMOUNT.search(text))


def amounts_in(text: str, *, ranges: bool = True, power: int = 0, currency: str = "") -> list[Phrase]:
    """Returns the amounts that have a unit, in order.

    Without `ranges`, "rose $2 million to $40 million" is two amounts. `power` is a table's scale for
    sums that state none. `currency` is the document's, which settles "$" and a sum with no sign.
    """
    bands = [Phrase(band, *match.span()) for match in _WORDED.finditer(text) if (band := _band_of(match))]
    terms = [
        term
        for match in NUMBER.finditer(text)
        if (term := _term(match)) and not any(band.start <= term.start < band.end for band in bands)
    ]
    found = _Reader(text, power, currency).phrases(terms, ranges)
    return sorted([*bands, *found], key=lambda phrase: phrase.start)


def _term(match: re.Match[str]) -> _Term | None:
    text, number = match.string, number_of(match)
    closes = text.startswith(")", number.end)
    share = _PER_SHARE.match(text, number.end + closes)
    start, end = number.start, share.end() if share else number.end + closes
    if (start and _GLUED_BEFORE.match(text, start - 1)) or _GLUED_AFTER.match(text, end):
        return None
    is_an_aside = closes and (number.power > 0 or share)
    if number.bracketed or (match["open"] and closes and not is_an_aside):
        number = replace(number, sign=-1)
    elif not number.sign and (plus := _SAYS_PLUS.search(text, max(0, start - 9), start)):
        number, start = replace(number, sign=1), plus.start()
    is_worded_sum = bool(match["digits"]) and len(match["scale"] or "") > 3
    return _Term(number, start, end, bool(share), is_worded_sum and bool(_ENDS_A_SUM.match(text, end)))


@dataclass(frozen=True)
class _Reader:
    text: str
    power: int
    currency: str

    def phrases(self, terms: Sequence[_Term], ranges: bool) -> Iterator[Phrase]:
        read_to = 0
        for at, term in enumerate(terms):
            if term.start < read_to:
                continue
            phrase = self._range(terms[at : at + 3]) if ranges else None
            if not phrase and (single := self._amount(term, term)):
                phrase = Phrase(single, term.start, term.end, bool(term.number.sign), term.for_a_share)
                phrase = self._opened(phrase) if ranges else phrase
            if phrase:
                read_to = phrase.end
                yield phrase

    def _amount(self, term: _Term, other_end: _Term) -> Amount | None:
        """Reads one number, which may take its unit from its range's other end: "$15.1 to 15.3 billion"."""
        suffixed = term if term.has_unit else other_end
        if suffixed.number.is_percent:
            is_a_rate = suffixed.number.kind == Kind.PERCENT and not term.number.mark
            return Amount.of(term.number.value, Unit.PERCENT, step=term.number.step) if is_a_rate else None
        mark = term.number.mark or other_end.number.mark
        if not (mark or suffixed.may_be_a_sum):
            return None
        number = replace(term.number, power=suffixed.number.power or self.power)
        is_total = number.power > 0 or (abs(number.value) >= SMALLEST_TOTAL and not suffixed.per_share)
        unit = Unit.MONEY if is_total else Unit.PER_SHARE
        return Amount.of(number.value, unit, currencies.currency_of(mark, self.currency), number.step)

    def _range(self, terms: Sequence[_Term]) -> Phrase | None:
        """Returns the range that the first two numbers make, if they make one."""
        if len(terms) < 2 or not (join := _JOIN.fullmatch(self.text, terms[0].end, terms[1].start)):
            return None
        one, other = terms[:2]
        before = self.text[max(0, one.start - 40) : one.start].lower()
        first, second = self._amount(one, other), self._amount(other, one)
        if (
            not (first and second)
            or first.unit_name != second.unit_name
            or self._are_apart(terms, join, before)
        ):
            return None
        low, high, signed = _with_signs(first.low, second.low, join, before, self.text[other.end :])
        may_descend = signed or re.search(rf"{_FALL}|loss", before)
        if low > high and not (may_descend and (one.number.mark or one.number.is_percent)):
            return None
        amount = Amount(min(low, high), max(low, high), first.unit, first.currency, step=first.step)
        return Phrase(amount, one.start, other.end, signed, one.for_a_share or other.for_a_share)

    def _are_apart(self, terms: Sequence[_Term], join: re.Match[str], before: str) -> bool:
        """Whether two joined numbers are two amounts: "by 3 cents to $1.93", or "from $15 to $16"."""
        if join["and"] and not re.search(r"(?:between|range)\b[^$%,]*$", before):
            return True
        if before.endswith("by "):
            return not terms[0].number.is_percent
        goes_on = len(terms) > 2 and re.match(r",? to ", self.text[terms[1].end :])
        return bool(re.search(r"(?<!range )(?<!ranging )(?<!anywhere )from $", before)) and not goes_on

    def _opened(self, phrase: Phrase) -> Phrase:
        """Applies the words around a single figure: "at least", "flat to up" or "plus or minus 2%"."""
        text, point = self.text, phrase.amount
        before = text[max(0, phrase.start - 30) : phrase.start]
        if flat := _FLAT_TO.search(before):
            from_zero = replace(point, low=ZERO)
            start = phrase.start - len(flat[0])
            return Phrase(from_zero.negated() if flat["fall"] else from_zero, start, phrase.end, signed=True)
        if to_flat := _TO_FLAT.match(text, phrase.end):
            return Phrase(replace(point, low=-abs(point.low), high=ZERO), phrase.start, to_flat.end(), True)
        if widened := self._widened(phrase):
            return widened
        if bound := _CEILING.search(before) or _FLOOR.search(before):
            worded = AT_MOST if bound.re is _CEILING else AT_LEAST
            return replace(phrase, amount=replace(point, worded=worded), start=phrase.start - len(bound[0]))
        if or_more := _OR_MORE.match(text, phrase.end):
            return replace(phrase, amount=replace(point, worded=AT_LEAST), end=or_more.end())
        return phrase

    def _widened(self, phrase: Phrase) -> Phrase | None:
        """Applies a "plus or minus 2%" that follows."""
        tolerance = _TOLERANCE.match(self.text, phrase.end)
        match = NUMBER.match(self.text, tolerance.end()) if tolerance else None
        if not match or not (term := _term(match)):
            return None
        point, size = phrase.amount, abs(term.number.value)
        if term.number.kind == Kind.BASIS_POINTS:
            size /= 100
        elif term.number.kind == Kind.PERCENT and point.unit != Unit.PERCENT:
            size *= abs(point.low) / 100
        elif not (term.number.is_percent or self._amount(term, term)):
            size = ZERO
        return replace(
            phrase, amount=replace(point, low=point.low - size, high=point.high + size), end=term.end
        )


def _with_signs(
    low: Decimal, high: Decimal, join: re.Match[str], before: str, after: str
) -> tuple[Decimal, Decimal, bool]:
    """Applies the words of "down 2% to up 1%" to each end. Also says if the ends have their own signs."""
    signed = bool(join["fall"] or join["rise"] or join["fell"]) or min(low, high) < 0
    if join["fell"] or (signed and re.search(rf"(?:{_FALL}|loss)\b[^$%,]{{0,20}}$", before)):
        low = -abs(low)
    if join["fall"] or (join["fell"] and re.match(rf" {_FALL}\b", after)):
        high = -abs(high)
    return low, high, signed


def _band_of(worded: re.Match[str]) -> Amount | None:
    """Returns the range that words such as "low to mid single digits" stand for."""
    low = _lowest(worded["first"], worded["first_band"] or worded["band"])
    high = _lowest(worded["last"] or worded["first"], worded["band"])
    words = " ".join(re.split("[- ]+", worded[0].lower()))
    return Amount(Decimal(low), Decimal(high + 2), Unit.PERCENT, worded=words) if low and high else None


def _lowest(level: str, band: str) -> int:
    """Returns the lowest of the three points that a level and a band mean, or 0 if they mean no range."""
    step = {"low": 1, "mid": 4}.get(level.lower(), 7)
    if band.lower().startswith("double"):
        return 11 if step == 1 else 0
    return step + (int(band[:2]) if band[0].isdigit() else 10 if band.lower().startswith("teen") else 0)
