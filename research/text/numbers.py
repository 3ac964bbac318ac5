"""Reads one written number, with its sign, scale and unit. Every repeat is bounded, so it takes linear time.

Sentences, table cells, claims and tripwires are all read with this pattern.
"""

import re
from dataclasses import dataclass
from decimal import Decimal
from enum import Enum, auto

from research.text import currencies

_ONES = "zero one two three four five six seven eight nine"
_TEENS = "ten eleven twelve thirteen fourteen fifteen sixteen seventeen eighteen nineteen"
_TENS = "twenty thirty forty fifty sixty seventy eighty ninety"
_WORDS = {word: value for value, word in enumerate(f"{_ONES} {_TEENS}".split())} | {
    word: 10 * value for value, word in enumerate(_TENS.split(), start=2)
}
_POWERS = {"k": 3, "th": 3, "00": 3, "m": 6, "b": 9, "t": 12}
_ONE, _TEEN, _TEN = (f"(?:{words.replace(' ', '|')})" for words in (_ONES, _TEENS, _TENS))
_BELOW_100 = rf"(?:{_TEN}(?:[-\ ]{_ONE})?|{_TEEN}|{_ONE})"

SCALE_WORD = r"(?:thousand|million|billion|trillion)"
PATTERN = rf"""
    (?P<open>\(\ ?)?
    (?P<sign>(?<![\w%)+/-])(?<![\d%]\ )(?:[-+−]|–(?=\d))|\b(?:(?<!plus\ or\ )minus|negative)\ )?
    (?:(?P<currency>{currencies.BEFORE}|{currencies.SCALED_CODE})\ ?(?:\|\ )?
      (?P<inner_open>\(\ ?)?(?P<inner_sign>[-+−])?)?
    (?:(?P<digits>(?:\d{{1,3}}(?:,\d{{3}}){{1,6}}(?!\d)|\d{{1,24}})(?:\.\d{{1,18}})?|(?<![\w.])\.\d{{1,18}})
      |\b(?P<spelled>(?:{_ONE}|a)\ hundred(?:\ (?:and\ )?{_BELOW_100})?|{_BELOW_100}(?:\ and\ a\ half)?
        |(?:half\ )?a(?=\ {SCALE_WORD}))\b)
    (?(open)(?P<close>\ ?(?:\|\ )?\))?|(?(inner_open)\ ?\)?))
    (?(currency)(?:\ \([-−]?[\d.,]{{1,12}}\)(?=\ {SCALE_WORD}))?)
    (?:\+?[-\s]?(?P<scale>{SCALE_WORD}|(?:bn|bln|bil|mm|mn|mln|mil|tn|trn)\b
        |(?(currency)[kmbt]|(?<!\s)(?-i:[kKmMBT]))\b(?![-&]\w&?(?-i:[A-Z])|&))(?:s\b)?)?
    (?:[-\ ]?(?:(?P<basis_points>basis[-\ ]points?\b|bps?\b)
        |(?P<percent>(?:\|\ )?%|per\ ?cent\b|pct\b)
        |(?P<points>percentage[-\ ]points?\b|(?:ppts?|pp|pts?)\b|(?(digits)points?\b|(?!)))
        |(?P<cents>cents?\b|¢|pence\b|(?:(?<=\.\d)|(?<=\.\d\d))p\b(?!\.m))
        |(?P<currency_after>(?:{currencies.AFTER}|{currencies.SCALED_CODE})\b)))?
"""
"""To be compiled with VERBOSE and IGNORECASE, alone or as one branch of a larger pattern.

It passes over the year before in "EUR 12.5 (11.0) million".
"""
NUMBER = re.compile(PATTERN, re.VERBOSE | re.IGNORECASE)


class Kind(Enum):
    PLAIN = auto()
    MONEY = auto()
    PERCENT = auto()
    POINTS = auto()
    BASIS_POINTS = auto()


@dataclass(frozen=True, slots=True)
class Number:
    digits: Decimal
    """As written, with no sign or scale. Its exponent tells how many places were written."""
    kind: Kind
    power: int
    """Of ten, for a scale such as "million", and -2 for cents."""
    mark: str
    """The currency's sign, code or name, as written."""
    sign: int
    """1 or -1 where a sign is written."""
    bracketed: bool
    """In an accountant's brackets, which may mean a loss, an outflow or only an aside."""
    start: int
    end: int

    @property
    def value(self) -> Decimal:
        size = self.digits.scaleb(self.power)
        return size.copy_negate() if self.sign < 0 else size

    @property
    def is_percent(self) -> bool:
        """True of points too."""
        return self.kind not in (Kind.PLAIN, Kind.MONEY)

    @property
    def places(self) -> int:
        return -int(self.digits.as_tuple().exponent)

    @property
    def step(self) -> Decimal:
        """What it is rounded to."""
        return Decimal(1).scaleb(self.power - self.places)


def number_of(match: re.Match[str]) -> Number:
    """Returns the number that `PATTERN` matched."""
    digits = Decimal(match["digits"].replace(",", "")) if match["digits"] else _spelled(match["spelled"])
    mark = match["currency"] or match["currency_after"] or match["cents"] or ""
    mark = "pence" if mark.lower() == "p" else mark
    kinds = {"percent": Kind.PERCENT, "points": Kind.POINTS, "basis_points": Kind.BASIS_POINTS}
    kind = next((kind for name, kind in kinds.items() if match[name]), Kind.MONEY if mark else Kind.PLAIN)
    power = -2 if match["cents"] else power_of(match["scale"] or "")
    if re.fullmatch(currencies.SCALED_CODE, mark):
        mark, power = mark[1:], power or power_of(mark[0])
    sign = {None: 0, "+": 1}.get(match["sign"] or match["inner_sign"], -1)
    bracketed = bool((match["open"] and match["close"]) or match["inner_open"])
    return Number(digits, kind, power, mark, sign, bracketed, *match.span())


def power_of(scale: str) -> int:
    """Returns the power of ten of a scale such as "millions", "bn" or "000s", and 0 for none."""
    word = scale.casefold().lstrip("'")
    return _POWERS.get(word[:2], _POWERS.get(word[:1], 0))


def _spelled(words: str) -> Decimal:
    total = Decimal(0)
    for word in re.split("[- ]", words.casefold()):
        if word == "hundred":
            total = (total or Decimal(1)) * 100
        else:
            total += Decimal("0.5") if word == "half" else _WORDS.get(word, 0)
    return Decimal(1) if words.casefold() == "a" else total
