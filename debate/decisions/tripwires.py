"""Parses a tripwire such as "gross margin below 44%" into a condition that code can evaluate."""

import re
from collections.abc import Collection
from dataclasses import dataclass
from decimal import Decimal

from audit.base.errors import UserError
from debate.decisions.watchable import MEASURES, Measure, in_order, key_named, measure_of
from research.figures.figure import split_value_name

__all__ = ["EXAMPLES", "MEASURES", "Condition", "Measure", "condition_in", "parse_condition"]

EXAMPLES = "price, weight, drawdown, P/E, revenue growth, gross margin, adjusted EPS, net interest margin"
MOST_NAMED = 12
LONGEST = 120
_WHEN = re.compile(
    r",? (?:(?:in|at|for|by|with) )?(?:the |its )?(?:next|coming|following) (?:quarter|results|report)$|"
    r",? (?:year[- ]o(?:ver|n)[- ]year|yoy)$"
)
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
_FALLS = r"(?:(?:fall|dropp?|dipp?|sink|slipp?|slow)(?:s|ing)?|declines?|go(?:es)?\ down)"
_RISES = r"(?:(?:climb|grow|recover)(?:s|ing)?|ris(?:es?|ing)|go(?:es)?\ up)"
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
        measure = measure_of(self.measure)
        number = f"{self.threshold.normalize():,f}{'%' * (measure.unit == '%')}"
        shown = measure.show(float(self.threshold)) if measure.unit == "large" else number
        return f"{measure.name} {'at or ' * self.inclusive}{'below' if self.below else 'above'} {shown}"


def parse_condition(typed: str, currency: str = "", known: Collection[str] = ()) -> Condition:
    """Reads a typed condition, or raises UserError.

    `currency` is the stock's, and `known` are the company's figures, if there are any.
    """
    text = " ".join(typed.lower().split())[:LONGEST]
    if not (parts := _CONDITION.fullmatch(text)):
        raise UserError(
            f"{typed.strip()[:60]!r} cannot be evaluated. Write a measure, below or above, and one number, "
            'like "gross margin below 44%".'
        )
    if not (key := key_named(parts["name"], known)):
        raise UserError(f"{parts['name'][:40]!r} is not a measure that is computed. {_advice(known)}")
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


def condition_in(sentence: str, currency: str, known: Collection[str]) -> Condition | None:
    """Returns the condition that a persona's sentence states, if that is all that it says."""
    words = " ".join(sentence.lower().split()).strip('."“” ')
    while (shorter := _WHEN.sub("", words)) != words:
        words = shorter
    try:
        return parse_condition(words, currency, known) if len(words) <= LONGEST else None
    except UserError:
        return None


def _advice(known: Collection[str]) -> str:
    segments = dict.fromkeys(filter(None, (split_value_name(key)[2] for key in in_order(known))))
    if not segments:
        return f"Use one such as: {EXAMPLES}. A segment can be named once its release is stored."
    named = "; ".join([*segments][:MOST_NAMED])
    return f"Use one such as: {EXAMPLES}; or the revenue or growth of a segment: {named}."


def _problem(condition: Condition, suffix: str, has_currency: bool) -> str:
    measure, threshold = measure_of(condition.measure), condition.threshold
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
