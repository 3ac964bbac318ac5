"""Parses a tripwire such as "gross margin below 44%" into a condition that code can evaluate.

A condition is always a level. A change, such as "price drops 20%", is turned into one when it is typed.
"""

import re
from collections.abc import Collection, Mapping
from dataclasses import dataclass, replace
from decimal import Decimal
from types import MappingProxyType

from audit.base.errors import UserError
from debate.decisions.watchable import Watched, growth_of, in_order, is_growth, key_named, names_a_loss
from research.financials.figure import split_value_name
from research.text import currencies, numbers
from research.text.amounts import Unit

LatestValues = Mapping[str, float | None]
"""A company's figures, each with its latest value if that is known."""

EXAMPLES = "price, weight, drawdown, P/E, revenue growth, gross margin, adjusted EPS, dividend, yield"
MOST_NAMED = 12
LONGEST = 120
_NO_FIGURES: LatestValues = MappingProxyType({})
_HOW_TO_WRITE = (
    'Write a measure, below or above, and one number, like "gross margin below 44%"; '
    'or a change, like "price drops 20%"'
)
_WHEN = re.compile(
    r",? (?:(?:in|at|for|by|with) )?(?:the |its )?(?:next|coming|following) (?:quarter|results|report)$|"
    r",? (?:year[- ]o(?:ver|n)[- ]year|yoy)$"
)

_AROUND_AN_AMOUNT = re.compile(r" ?(?:(?P<times>x|times)|(?:a|per) share)$")

_IDIOMS = {
    r"^(?:(?:tell|alert|notify|warn) me )?(?:(?:if|when|once) )?(?:(?:the|its|my) )?": "",
    r"\b(?:turns|goes|is) negative$": "below 0",
    r"\b(?:turns|goes|is) positive$": "above 0",
    r"^(?:(?:it|they) )?(?:cuts?|reduces?|lowers?) (?:the |its |their )?dividend$": "dividend is cut",
    r"^dividend (?:is |gets )?(?:cut|reduced|lowered|falls|drops)$": "dividend falls more than 1%",
    r"^dividend (?:is |gets )?(?:suspended|stopped|stops|eliminated)$": "dividend falls 99%",
    r"\b(?:halves|(?:is|gets) halved)$": "falls 50%",
    r"\bby half$": "by 50%",
    r"(?<=\w)'s (?=down |up |below |above |under |over )": " is ",
    r"\bis (\S+%) (?=below (?:its|the) )": r"falls \1 ",
    r"\bdoubles$": "rises 100%",
    r"(?<= )zero$": "0",
}
_FALLS = (
    r"(?:fall|dropp?|dipp?|sink|slipp?|slow|shrink|contract|narrow|tank)(?:s|ing|ed)?|fell|fallen|down|cut"
    r"|(?:crash|compress)(?:es|ing|ed)?"
    r"|(?:declin|decreas|slid|tumbl|plung|los)(?:es?|ed|ing)"
)
_RISES = (
    r"(?:climb|grow|recover|gain|jump|expand|widen|soar|improve)(?:s|ing|ed)?|(?:ris|increas)(?:es?|ed|ing)|rose|risen|up"
    r"|rall(?:y|ies)|surges?"
)
_LINKS = {
    "at_most": r"<=|=<|≤|(?:at|to) or (?:below|under)|at most|no more than",
    "at_least": r">=|=>|≥|(?:at|to) or (?:above|over)|at least|no less than",
    "below": r"<|below|under|beneath|less than|lower than",
    "above": r"above|higher than",
    "more": r">|over|more than|greater than|exceeds?|tops",
    "through": r"through|past|crosses|passes|breaks",
    "reaches": r"hits?|reach(?:es)?|touch(?:es)?",
}
_CONDITION = re.compile(
    rf"""(?P<name>.*?)\ ?
    (?:\b(?:is|are|has|have|go(?:es)?|gets?|closes?|trades?|comes\ in
          |(?:breaks|crosses)(?=\ (?:below|under|above|over|through)))\ )?
    (?:\b(?:(?P<falls>{_FALLS})|(?P<rises>{_RISES})|(?P<moves>moves?))\ )?(?:\bback\ )?
    (?:\b(?:(?P<to>to)|(?P<by>by))\ )?
    (?:(?:\b|(?=[<=>≤≥]))(?P<link>{"|".join(_LINKS.values()).replace(" ", "[ ]")})\ ?)?
    (?<![\d.,])(?P<amount>(?:minus\ |negative\ |(?i:{currencies.BEFORE})\ ?|[-−–])*\.?\d[\d.,]*\D*?)
    (?:\ or\ (?:(?P<or_more>more|above|higher)|(?P<or_less>less|below|lower)))?
    (?:,?\ (?: (?P<from_high>(?:from|off|below)\ (?:its\ |the\ )?(?:52.week\ )?(?:high|peak))
             | (?P<on_year>year.o(?:ver|n).year|yoy) | (?P<from_now>from\ (?:here|now|today)) ))?""",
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

    @property
    def level(self) -> str:
        """Such as "at or below 44%"."""
        watched = Watched.of(self.measure)
        shown = f"{self.threshold.normalize():,f}{'%' if watched.is_percent else ''}"
        if watched.is_large and self.threshold:
            shown = watched.show(float(self.threshold))
        return f"{'at or ' if self.inclusive else ''}{'below' if self.below else 'above'} {shown}"

    def __str__(self) -> str:
        return f"{Watched.of(self.measure).name} {self.level}"


@dataclass(frozen=True)
class _Size:
    number: Decimal
    unit: str
    """`percent`, `points`, `times`, `scale` (millions or more), or none."""
    currencies: tuple[str, ...]
    """Those that its sign can stand for."""


class _Unclear(Exception):
    """Why the words are refused."""


def parse_condition(
    typed: str, currency: str = "", known: LatestValues = _NO_FIGURES, names: Collection[str] = ()
) -> Condition:
    """Reads a typed condition, or raises UserError. `currency` and `names` are the stock's."""
    text = " ".join(typed.lower().replace("’", "'").split()).strip('"“”').rstrip(".!")
    for idiom, plain in _IDIOMS.items():
        text = re.sub(idiom, plain, text)
    try:
        parts = _CONDITION.fullmatch(text) if len(text) <= LONGEST else None
        if not parts or not (amount := _read_amount(parts["amount"])):
            raise _Unclear(f"it is not one condition on one figure. {_HOW_TO_WRITE}")
        if amount.currencies and currency and currency.upper() not in amount.currencies:
            raise _Unclear(f"its figures are in {currency}")
        condition = _condition(parts, amount, _key(parts["name"], known, names), known)
        _check_level(condition)
    except _Unclear as problem:
        raise UserError(f"{typed.strip()[:60]!r} cannot be evaluated: {problem}.") from None
    return condition


def condition_in(sentence: str, currency: str, known: Collection[str]) -> Condition | None:
    """Returns the condition that a persona's sentence states, if that is all that it says."""
    words = " ".join(sentence.lower().split()).strip('."“” ')
    while (shorter := _WHEN.sub("", words)) != words:
        words = shorter
    try:
        # With no values, since a persona's "falls 2 points" may be on any earlier period.
        return parse_condition(words, currency, dict.fromkeys(known))
    except UserError:
        return None


def _read_amount(words: str) -> _Size | None:
    after = _AROUND_AN_AMOUNT.search(words)
    # In capitals, since "25b" is billions here, though it is not in prose.
    typed = re.sub(
        r"(?<=\d) (?=[MBT]$)", "", (words[: after.start()] if after else words).upper().replace("–", "-")
    )
    if (
        not (match := numbers.NUMBER.fullmatch(typed.replace("POUNDS", "GBP")))
        or match["open"]
        or match["inner_open"]
    ):
        return None
    number = numbers.number_of(match)
    if number.kind is numbers.Kind.BASIS_POINTS:
        return _Size(number.value / 100, "points", ())
    unit = {numbers.Kind.PERCENT: "percent", numbers.Kind.POINTS: "points"}.get(number.kind, "")
    unit = "times" if after and after["times"] else unit or ("scale" if number.power > 0 else "")
    return _Size(number.value, unit, currencies.codes_of(number.mark))


def _key(name: str, known: LatestValues, names: Collection[str]) -> str:
    if not (key := key_named(name, known, names)):
        raise _Unclear(f"{name[:40]!r} is not a measure that is computed. {_advice(known)}")
    if names_a_loss(name, key):
        raise _Unclear('a loss is a negative income, so write it like "net income below -50 million"')
    return key


def _advice(known: Collection[str]) -> str:
    segments = dict.fromkeys(filter(None, (split_value_name(key)[2] for key in in_order(known))))
    if not segments:
        return f"Use one such as: {EXAMPLES}. A segment can be named once its release is stored"
    named = "; ".join([*segments][:MOST_NAMED])
    return f"Use one such as: {EXAMPLES}; or the revenue or growth of a segment: {named}"


def _condition(parts: re.Match[str], amount: _Size, key: str, known: LatestValues) -> Condition:
    link = next((link for link, words in _LINKS.items() if re.fullmatch(words, parts["link"] or "")), "")
    if _is_change(parts, link, amount, key):
        condition = _change(parts, link, amount, key, known.get(key))
    else:
        condition = _level(parts, link, amount, key, known.get(key))
    if parts["on_year"] and not is_growth(condition.measure):
        raise _Unclear('only growth is measured on a year earlier, like "revenue growth below 5%"')
    if parts["from_high"] and (key, condition.measure) != ("close", "drawdown_pct"):
        raise _Unclear('only the price is measured from its high, like "price drops 20% from its high"')
    if parts["from_now"] and condition.measure != key:
        raise _Unclear('its growth is measured on a year earlier. Name a level, like "EPS below 1.50"')
    return condition


def _is_change(parts: re.Match[str], link: str, amount: _Size, key: str) -> bool:
    """Whether the amount says how far the figure moves, and not where it ends."""
    if parts["to"] or not (parts["falls"] or parts["rises"]):
        return False
    relative = amount.unit == "points" or (amount.unit == "percent" and not Watched.of(key).is_percent)
    if parts["by"] or relative:
        return True
    # "Rises over 250" names a level, as "rises above 250" does.
    return link in ("", "more", "at_least") and not (parts["rises"] and parts["link"] in ("over", ">", ">="))


def _sides(parts: re.Match[str], link: str, amount: _Size, latest: float | None) -> tuple[bool, bool]:
    """Returns whether the words mean below, and above. "Reaches" goes by where the figure stands."""
    below = bool(link in ("below", "at_most") or parts["or_less"] or parts["falls"])
    above = bool(link in ("above", "more", "at_least") or parts["or_more"] or parts["rises"])
    if not (below or above) and (link or parts["to"]) and latest is not None:
        return float(amount.number) < latest, float(amount.number) > latest
    return below, above


def _level(parts: re.Match[str], link: str, amount: _Size, key: str, latest: float | None) -> Condition:
    name, level = Watched.of(key).name, parts["amount"]
    below, above = _sides(parts, link, amount, latest)
    if below == above or parts["by"] or (parts["moves"] and link in ("more", "at_least")):
        raise _Unclear(f'it does not say which way. Write "{name} below {level}" or "{name} above {level}"')
    _check_unit(key, amount)
    inclusive = link in ("", "at_most", "at_least", "reaches") or bool(parts["or_less"] or parts["or_more"])
    condition = Condition(key, below, amount.number, inclusive)
    if parts["rises"] and link == "more" and not parts["to"] and latest and condition.holds(latest):
        raise _Unclear(f'it is above that now. Write "{name} rises by {level}" or "{name} above {level}"')
    return condition


def _change(parts: re.Match[str], link: str, amount: _Size, key: str, latest: float | None) -> Condition:
    falls, growth = bool(parts["falls"]), growth_of(key) if amount.unit == "percent" else None
    if growth and link == "below" and not falls:  # "Revenue grows less than 5%."
        return Condition(growth, True, amount.number)
    if link not in ("", "more", "at_least") or parts["or_less"] or amount.number <= 0:
        raise _Unclear('write a change with its least size and no sign, like "price drops more than 20%"')
    change = Condition(key, falls, -amount.number if falls else amount.number, inclusive=link != "more")
    if growth:
        return replace(change, measure=growth)
    if parts["from_high"] and key == "close" and falls and amount.unit == "percent":
        return replace(change, measure="drawdown_pct", below=False, threshold=amount.number)
    return _from_latest(change, amount, latest, says_by=bool(parts["by"] or link))


def _from_latest(change: Condition, amount: _Size, latest: float | None, *, says_by: bool) -> Condition:
    """Turns a change, whose threshold is its signed size, into the level that it would reach."""
    watched, verb = Watched.of(change.measure), "falls" if change.below else "rises"
    name, size, side = watched.name, f"{amount.number:f}", "below" if change.below else "above"
    if watched.is_percent and amount.unit != "points":
        raise _Unclear(
            f"{name} is a percentage, so that could be points, a share of it, or a level. "
            f'Write "{name} {verb} {size} points", or "{name} {side}" and the level'
        )
    if not (says_by or amount.unit or amount.currencies):
        raise _Unclear(f'write "{name} {verb} by {size}", "{name} {verb} {size}%" or "{name} {side} {size}"')
    if amount.unit != "percent" and not watched.is_percent:
        _check_unit(change.measure, amount)
    if latest is None:
        raise _Unclear(
            f"there is no current {name} to measure from. "
            f'Add it after the next look, or write "{name} {side}" and the level'
        )
    start = Decimal(str(latest))
    level = start + (abs(start) * change.threshold / 100 if amount.unit == "percent" else change.threshold)
    return replace(change, threshold=Decimal(f"{level:.{2 if abs(level) >= 1 else 6}f}"))


def _check_unit(key: str, amount: _Size) -> None:
    watched, size = Watched.of(key), abs(amount.number)
    if watched.is_percent:
        if amount.currencies or (amount.unit != "percent" and (amount.unit or 0 < size < 1)):
            raise _Unclear(f"{watched.name} is a percentage, so write it like 20%")
    elif amount.unit in ("percent", "points"):
        raise _Unclear(f'{watched.name} is not a percentage. For a change, write "{watched.name} drops 10%"')
    elif size and (watched.is_large) != (size >= 1_000_000 and amount.unit != "times"):
        raise _Unclear(f"write {watched.name} like {'90 billion' if watched.is_large else '25'}")
    elif amount.unit == "times" and watched.measure.unit != Unit.RATIO:
        raise _Unclear(f"{watched.name} is not a ratio, so write it like 25")
    elif amount.currencies and watched.measure.unit == Unit.RATIO:
        raise _Unclear(f"{watched.name} is a ratio, with no currency")


def _check_level(condition: Condition) -> None:
    watched, threshold = Watched.of(condition.measure), condition.threshold
    if threshold.adjusted() > 14:
        raise _Unclear("the number is too large")
    if not watched.measure.lowest < threshold < watched.measure.highest:
        raise _Unclear(f"{watched.name} can never cross {threshold.normalize():,f}")
    if threshold != round(threshold, 6):
        raise _Unclear("the number has too many decimals")
