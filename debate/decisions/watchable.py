"""What a tripwire can watch: any measure of the table, as reported or adjusted, for a company or a segment.

A figure is known by its name in `Fact.values`, such as `eps`, `adjusted_eps` or `Services/revenue`.
"""

import re
from collections.abc import Collection, Iterable, Mapping
from dataclasses import dataclass
from itertools import takewhile

from research.financials.figure import Basis, split_value_name, value_name
from research.findings import Fact
from research.text import wording
from research.text.amounts import Unit
from research.text.measures import MEASURES, REPORTED, Measure

FROM_PRICES = ("close", "weight", "drawdown")
OF_THE_DIVIDEND = ("dividend", "dividend_growth", "dividend_yield")
_OWNERS_NAMES = {
    "close": ("price", "stock", "shares", "closing price"),
    "weight": ("weight", "position", "position size"),
    "dividend": ("dividend", "dividend rate", "distribution", "quarterly dividend", "monthly dividend"),
    "dividend_growth": ("dividend growth",),
    "dividend_yield": ("dividend yield", "yield"),
    "payout_ratio": ("payout ratio", "payout"),
    "net_debt_to_ebitda": ("net debt to EBITDA", "leverage"),
    "share_count": ("share count", "shares outstanding", "number of shares"),
    "share_count_growth": ("share count growth", "dilution"),
    "eps": ("EPS",),
    "eps_growth": ("EPS growth", "earnings growth"),
}
_ADJUSTED = re.compile(r"(?:adjusted|adj|non gaap|core) ")
_ALL_BUT = re.compile(r"\b(?:ex|excl|excluding|except|non|outside|other|rest)\b")
_INCOMES = ("net_income", "operating_income", "pretax_income", "eps")


@dataclass(frozen=True)
class Watched:
    """A measure, on one basis and for the company or one segment."""

    measure: Measure
    basis: Basis = Basis.GAAP
    segment: str = ""

    @classmethod
    def of(cls, key: str) -> "Watched":
        name, basis, segment = split_value_name(key)
        return cls(WATCHABLE[name], basis, segment)

    @property
    def name(self) -> str:
        """As the owner would say it, such as "Services revenue growth"."""
        basis = "adjusted" if self.basis == Basis.ADJUSTED else ""
        return " ".join(filter(None, (self.segment, basis, _names(self.measure)[0])))

    @property
    def is_percent(self) -> bool:
        return self.measure.unit == Unit.PERCENT

    @property
    def is_large(self) -> bool:
        """Whether it runs to millions."""
        return self.measure.unit in (Unit.MONEY, Unit.COUNT)

    @property
    def from_accounts(self) -> bool:
        return self.measure.key not in FROM_PRICES

    @property
    def moves_between_reports(self) -> bool:
        return self.measure.key not in REPORTED or self.measure.key in OF_THE_DIVIDEND

    @property
    def fits_a_fund(self) -> bool:
        return self.measure.key in (*FROM_PRICES, *OF_THE_DIVIDEND)

    def show(self, value: float) -> str:
        if self.is_large:
            return wording.count(value)
        if self.measure.key == "dividend" and round(value, 2) != round(value, 4):
            return f"{value:,.4f}".removesuffix("0")
        return f"{value:,.2f}".removesuffix("0") + "%" if self.is_percent else f"{value:,.2f}"


def _names(measure: Measure) -> tuple[str, ...]:
    return *_OWNERS_NAMES.get(measure.key, ()), *measure.wordings


def _plain(name: str) -> str:
    return re.sub(r"[-_,\s]+", " ", name.lower().replace(".", "")).removesuffix("s")


WATCHABLE = {
    each.value_name: each for each in sorted(MEASURES.values(), key=lambda each: each.key not in FROM_PRICES)
}
_BY_NAME = {_plain(name): key for key, each in WATCHABLE.items() for name in _names(each)}
_GROWTH = {MEASURES[each.growth_of].value_name: key for key, each in WATCHABLE.items() if each.growth_of}
_ORDER = {key: at for at, key in enumerate(WATCHABLE)}


def key_named(typed: str, known: Collection[str], names: Collection[str] = ()) -> str | None:
    """Returns the figure that the words name. A segment has to be among the company's `known` figures.

    The words may open with one of the company's `names`, which alone means its price.
    """
    own = _without_company(typed, names)
    if names and own in ("", "it"):
        return "close"
    segments = {split_value_name(key)[2] for key in known} - {""}
    full_names = {_plain(segment): segment for segment in segments}
    for by_name in (full_names, _short_names(segments)):
        for words in (_plain(typed), _plain(own)):
            if key := _whole_company_key(words) or _segment_key(words, by_name):
                return key
    return None


def names_a_loss(typed: str, key: str) -> bool:
    """Whether the words call an income a loss, which turns its sign round."""
    return "loss" in typed and split_value_name(key)[0].startswith(_INCOMES)


def growth_of(key: str) -> str | None:
    """Returns the key of the figure's growth on a year earlier, if that is computed."""
    name, basis, segment = split_value_name(key)
    growth = _GROWTH.get(name)
    return value_name(growth, basis, segment) if growth else None


def is_growth(key: str) -> bool:
    return Watched.of(key).measure.is_growth


def _without_company(typed: str, names: Collection[str]) -> str:
    """Drops a ticker or the first words of a company's name from the start: "Apple's", "$AAPL"."""
    words = re.sub(r"'s?(?= |$)|^\$|,", "", typed.lower()).split()
    longest = 0
    for name in names:
        own = re.sub(r"'s?(?= |$)|^the |,", "", name.lower()).split()
        pairs = zip(words, own, strict=False)
        same = takewhile(
            lambda pair: pair[0].rstrip(".") in (pair[1].rstrip("."), pair[1].split(".")[0]), pairs
        )
        longest = max(longest, len(list(same)))
    return " ".join(words[longest:])


def _whole_company_key(words: str) -> str | None:
    adjusted = _ADJUSTED.match(words)
    if words not in _BY_NAME and adjusted and (key := _BY_NAME.get(words[adjusted.end() :])):
        return value_name(key, Basis.ADJUSTED)
    return _BY_NAME.get(words)


def _segment_key(words: str, segments: Mapping[str, str]) -> str | None:
    for called in sorted(segments, key=len, reverse=True):
        if found := re.fullmatch(rf"{re.escape(called)}s?(?: segment)?(?: (.+))?", words):
            # A segment's name alone means its revenue.
            name = {None: "revenue", "growth": "revenue growth"}.get(found[1], found[1])
            if key := _BY_NAME.get(name):
                return value_name(key, segment=segments[called])
    return None


def _short_names(segments: Collection[str]) -> dict[str, str]:
    """Maps the start or end of a segment's name to it, where no other has those words: "china"."""
    short = {}
    for segment in segments:
        words = _plain(segment).split()
        parts = [" ".join(part) for at in range(1, len(words)) for part in (words[:at], words[at:])]
        for part in () if _ALL_BUT.search(_plain(segment)) else parts:
            if sum(_plain(part) in _plain(other) for other in segments) == 1:
                short[_plain(part)] = segment
    return short


def values_of(facts: Iterable[Fact]) -> dict[str, float]:
    """Returns every figure in the facts that can be watched. The first fact that has one gives it."""
    values: dict[str, float] = {}
    for fact in facts:
        values |= {key: value for key, value in fact.values.items() if key not in values and _is_known(key)}
    return values


def value_in(values: Mapping[str, float], key: str) -> float | None:
    """Returns the figure, even if a later release writes its segment's name in other capitals."""
    return next((value for name, value in values.items() if name.lower() == key.lower()), None)


def in_order(keys: Iterable[str]) -> list[str]:
    """Sorts figures as the table of measures is, with the segments last."""

    def place(key: str) -> tuple[str, int, str]:
        name, _, segment = split_value_name(key)
        return segment.lower(), _ORDER[name], key.removeprefix(name)

    return sorted(filter(_is_known, keys), key=place)


def _is_known(key: str) -> bool:
    return split_value_name(key)[0] in WATCHABLE
