"""Parses a tripwire such as "gross margin below 44%" into a condition that code can evaluate."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from decimal import Decimal
from math import inf

from audit.base.errors import UserError
from research import wording
from research.figures import measures
from research.figures.measures import Unit


@dataclass(frozen=True)
class Measure:
    """A row of the table of measures, as a tripwire needs it."""

    name: str
    unit: str
    """`%`, `money` (in its own currency), `large` (money in millions or more), or none for a ratio."""
    other_names: tuple[str, ...] = ()
    from_accounts: bool = True
    lowest: float = -inf
    highest: float = inf
    """The figure cannot pass these two, so neither may a threshold."""
    of_a_sector: bool = False

    def show(self, value: float) -> str:
        if self.unit == "large":
            return wording.count(value)
        return f"{value:,.2f}".removesuffix("0") + "%" if self.unit == "%" else f"{value:,.2f}"


# Of the measures that any company has, those that every look computes. All of the sectors' can be watched.
_COMMON = ("gross_margin", "operating_margin", "revenue_growth", "eps_growth", "revenue", "eps", "net_income")
_FROM_PRICES = ("close", "weight", "drawdown")
_OWNERS_NAMES = {"eps": ("EPS",), "eps_growth": ("EPS growth", "earnings growth")}
_UNITS = {
    Unit.PERCENT: "%",
    Unit.PER_SHARE: "money",
    Unit.MONEY: "large",
    Unit.COUNT: "large",
    Unit.RATIO: "",
}


def _watched() -> Iterator[tuple[str, Measure]]:
    table = measures.MEASURES
    others = (key for key, each in table.items() if each.group != measures.COMMON and not each.growth_of)
    for key in dict.fromkeys((*_FROM_PRICES, *_COMMON, *others)):
        each = table[key]
        name, *other_names = (*_OWNERS_NAMES.get(key, ()), *each.wordings)
        measure = Measure(
            name,
            _UNITS[each.unit],
            tuple(other_names),
            from_accounts=key not in _FROM_PRICES,
            lowest=each.lowest,
            highest=each.highest,
            of_a_sector=each.group not in (measures.COMMON, measures.MARKET),
        )
        yield each.value_name, measure


MEASURES = dict(_watched())
"""What a tripwire can watch, by the figure's name in `Fact.values`."""
SHOWN = [measure.name for measure in MEASURES.values() if not measure.of_a_sector]
"""The names to offer the owner. The sectors' measures are too many to list."""
SECTORS_OWN = "a sector's own measure, such as net interest margin, combined ratio or FFO per share"


def _plain(name: str) -> str:
    return re.sub(r"[-_]", " ", name.lower()).removesuffix("s")


_BY_NAME = {_plain(name): key for key, each in MEASURES.items() for name in (each.name, *each.other_names)}
_SCALES = {"m": 6, "million": 6, "b": 9, "bn": 9, "billion": 9, "t": 12, "trillion": 12}
_CURRENCIES = {
    "$": ("USD", "CAD", "AUD", "HKD", "NZD", "SGD"),
    "dollars": ("USD", "CAD", "AUD", "HKD", "NZD", "SGD"),
    "€": ("EUR",),
    "euros": ("EUR",),
    "£": ("GBP",),
    "pounds": ("GBP",),
    "¥": ("JPY", "CNY"),
    **{code.lower(): (code,) for code in ("USD", "CAD", "AUD", "HKD", "EUR", "GBP", "CHF", "JPY", "INR")},
}
_CURRENCY = "|".join(map(re.escape, _CURRENCIES))
_FALLS = r"(?:falls?|drops?|dips?|sinks?|declines?|slips?|go(?:es)?\ down)"
_RISES = r"(?:rises?|climbs?|grows?|go(?:es)?\ up)"
_CONDITION = re.compile(
    rf"""(?:(?:if|when)\ )?(?:(?:the|its)\ )?(?P<name>.+?)\ ?
    (?:\b(?:is|are|go(?:es)?|closes?|{_FALLS}|{_RISES})\ )?
    (?: (?P<at_most><=|=<|≤|\b(?:at\ or\ below|at\ most|{_FALLS}\ to(?:\ or\ below)?))
      | (?P<at_least>>=|=>|≥|\b(?:at\ or\ above|at\ least|{_RISES}\ to(?:\ or\ above)?))
      | (?P<below><|\b(?:below|under|less\ than|lower\ than))
      | >|\b(?:above|over|more\ than|greater\ than|higher\ than|exceeds|tops) )\ ?
    (?P<minus>[-−])?(?:(?P<currency>{_CURRENCY})\ ?)?
    (?P<number>(?:\d{{1,3}}(?:,\d{{3}})+|\d+)(?:\.\d+)?|\.\d+)\ ?
    (?P<suffix>%|percent|x|million|billion|trillion|bn|[mbt])?(?:\ ?(?P<currency_after>{_CURRENCY}))?\.?""",
    re.VERBOSE,
)


@dataclass(frozen=True)
class Condition:
    measure: str
    below: bool
    threshold: Decimal
    inclusive: bool = False
    """Whether the threshold itself counts."""

    def holds(self, value: float) -> bool:
        if value == float(self.threshold):
            return self.inclusive
        return value < float(self.threshold) if self.below else value > float(self.threshold)

    def __str__(self) -> str:
        measure = MEASURES[self.measure]
        number = f"{self.threshold.normalize():,f}{'%' * (measure.unit == '%')}"
        shown = measure.show(float(self.threshold)) if measure.unit == "large" else number
        return f"{measure.name} {'at or ' * self.inclusive}{'below' if self.below else 'above'} {shown}"


def parse_condition(typed: str, currency: str = "") -> Condition:
    """Reads a typed condition, or raises UserError. `currency` is the stock's, if it is known."""
    text = " ".join(typed.lower().split())[:120]
    if not (parts := _CONDITION.fullmatch(text)):
        raise UserError(
            f"{typed.strip()[:60]!r} cannot be evaluated. Write a measure, below or above, and one number, "
            'like "gross margin below 44%".'
        )
    key = _BY_NAME.get(_plain(parts["name"]))
    if key is None:
        known = f"{', '.join(SHOWN)}, or {SECTORS_OWN}"
        raise UserError(f"{parts['name'][:40]!r} is not a measure that is computed. Use one of: {known}.")
    number = Decimal(parts["number"].replace(",", "")).scaleb(_SCALES.get(parts["suffix"], 0))
    below, inclusive = bool(parts["below"] or parts["at_most"]), bool(parts["at_most"] or parts["at_least"])
    condition = Condition(key, below, -number if parts["minus"] else number, inclusive)
    sign = parts["currency"] or parts["currency_after"]
    problem = _problem(condition, parts["suffix"] or "", bool(sign))
    if not problem and sign and currency and currency.upper() not in _CURRENCIES[sign]:
        problem = f"its figures are in {currency}"
    if problem:
        raise UserError(f"{typed.strip()[:60]!r} cannot be evaluated: {problem}.")
    return condition


def _problem(condition: Condition, suffix: str, has_currency: bool) -> str:
    measure, threshold = MEASURES[condition.measure], condition.threshold
    is_percent = suffix in {"%", "percent"}
    if measure.unit == "%" and (has_currency or (not is_percent and (suffix or 0 < abs(threshold) < 1))):
        return f"{measure.name} is a percentage, so write it like 20%"
    if measure.unit != "%" and is_percent:
        return f"{measure.name} is not a percentage"
    if (measure.unit == "large") != (abs(threshold) >= 1_000_000 and (suffix in _SCALES or not suffix)):
        return f"write {measure.name} like {'90 billion' if measure.unit == 'large' else '25'}"
    if has_currency and not measure.unit:
        return f"{measure.name} is a ratio, with no currency"
    if not measure.lowest < threshold < measure.highest:
        return f"{measure.name} can never cross that level"
    if threshold.adjusted() > 14:
        return "the number is too large"
    return "the number has too many decimals" if threshold != round(threshold, 6) else ""
