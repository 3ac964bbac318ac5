"""Works out which measure a table's row holds, and on which basis, from its label and section.

A label counts only if every word in it is understood: an unknown word may well change its meaning.
"""

import re
from dataclasses import dataclass

from research.figures.figure import ADJUSTED, GAAP
from research.figures.measures import REPORTED, Unit, measure_named
from research.figures.tables import Row

_FOOTNOTE = re.compile(
    r"\((?:see )?notes? [^)]*\)|\(\w\)|\[\w\]|[*†‡^]|(?<=[a-z)]{2})\d(?:,\d)*\b|\([“\"][^)]*\)"
)
_ADJUSTED = re.compile(r"\b(?:non gaap|non ifrs|as adjusted|adjusted|core|underlying|normalized)\b")
_OFFICIAL = re.compile(r"\b(?:(?:u s |us )?gaap(?: basis)?|ifrs|as reported|reported)\b")
_EITHER_SIGN = re.compile(
    r"\((?:loss(?:es)?|income|earnings|profit|deficit|expense|benefit|credit|recovery|reversal|used|provided|"
    r"decrease|increase)[a-z ]*\)"
)
_OWNER = re.compile(r"\b(?:attributable|available|applicable|allocable|attributed) (?:to|for)\b")
_OWNERS_NAME = re.compile(
    rf"{_OWNER.pattern}.*?(?= (?:per|basic|diluted|assuming|from|before|ex|excluding|\w*continu\w+|pro)\b|$)"
)
_SIGNS_REVERSED = re.compile(r"\bloss[ /]*\((?:income|earnings|profit)\)", re.I)
_OTHER_OWNER = re.compile(r"non ?controlling|minority|participating|preferred|redeemable|restricted")
_PER_SHARE = re.compile(r"\bper (?:\w+ ){0,4}(?:share|unit)\b|\beps\b")
_EPS_WORD = re.compile(
    "net|income|earnings|loss(?:es)?|profit|per|common|ordinary|share|stock|unit|basic|and|diluted|fully|eps|"
    "assuming|dilution|of|total|data|amounts|information|class|[abc]|limited|partner|average|in|dollars|"
    "(?:share|stock)(?:holder|owner)s?|consolidated"
)
_LOSS_ONLY = re.compile(r"\bloss\b")
_GAIN = re.compile(r"income|earnings|profit|\beps\b")
_CASH_FROM_OPERATIONS = re.compile(
    r"(?:net )?cash(?: flows?)?(?: (?:provided|generated|used|from|by|in|for))+ operat(?:ing activities|ions)"
)
_BEFORE_TAX = re.compile(
    r"(?:income|earnings|loss|profit) before (?:\w+ for )?(?:income )?tax(?:es| expense)?"
)
_TAX = re.compile(
    r"(?:(?:provision|benefit) (?:for|from) income taxes|income tax (?:benefit|expense|provision))"
)


@dataclass(frozen=True)
class Meaning:
    measure: str
    basis: str
    rank: int = 0
    """Among rows of one measure, the highest is the one that analysts quote."""
    loss_only: bool = False
    """The label says "loss" and not "income", so a number without brackets may still be negative."""


def plain(label: str) -> str:
    """Returns the label in lower case, without footnotes, punctuation and asides such as "(loss)"."""
    words = _FOOTNOTE.sub(" ", label.lower())
    shorter = _EITHER_SIGN.sub(" ", words)
    if _GAIN.search(shorter.partition("before")[0]) or _LOSS_ONLY.search(shorter) or "(loss)" not in words:
        words = shorter
    return " ".join(re.sub(r"[^a-z0-9&%]+", " ", words).split())


def meaning_of(row: Row) -> Meaning | None:
    label, section = plain(row.label), plain(row.section)
    if _SIGNS_REVERSED.search(f"{row.section} {row.label}"):
        return None
    if eps := _eps(row, label, section):
        return eps
    name = _unqualified(label)
    if owned := _OWNER.search(name):
        if _OTHER_OWNER.search(name) or _PER_SHARE.search(name) or re.search(r"continu|before|exclu", name):
            return None
        name = name[: owned.start()].strip()
    measure = _measure(re.sub(r"^(?:total|consolidated) (?:company )?| net$|(?<=share) diluted$", "", name))
    if measure is None or (owned and measure not in ("net_income", "ffo")):
        return None
    # Where GAAP defines no such measure, "non-GAAP" does not mean that it was adjusted.
    adjustment = _ADJUSTED.search(label if REPORTED[measure].in_gaap else label.replace("non gaap", ""))
    basis = ADJUSTED if adjustment else GAAP
    rank = bool(owned) + ("common" in label) + label.startswith("total")
    return Meaning(measure, basis, rank, _is_loss_only(row.label) and REPORTED[measure].better == 1)


def _unqualified(words: str) -> str:
    return " ".join(_OFFICIAL.sub(" ", _ADJUSTED.sub(" ", words)).split())


def _measure(name: str) -> str | None:
    for pattern, key in (
        (_CASH_FROM_OPERATIONS, "operating_cash_flow"),
        (_BEFORE_TAX, "pretax_income"),
        (_TAX, "income_tax"),
    ):
        if pattern.fullmatch(name):
            return key
    measure = measure_named(name)
    if not measure or measure.key not in REPORTED or measure.key == "eps" or measure.growth_of:
        return None
    return measure.key if measure.unit != Unit.RATIO else None


def _eps(row: Row, label: str, section: str) -> Meaning | None:
    """Recognizes diluted EPS, whether the label says it all or leans on its section."""
    whole_label = bool(_PER_SHARE.search(label))
    context = [label] if whole_label else [section, label]
    if not any(map(_PER_SHARE.search, context)) or any(map(_OTHER_OWNER.search, context)):
        return None
    words = [word for part in context for word in _OWNERS_NAME.sub("", _unqualified(part)).split()]
    if not all(map(_EPS_WORD.fullmatch, words)):
        return None
    # The label's own "basic" or "diluted" outweighs its section's.
    kinds = next((found for part in (label, section) if (found := re.findall(r"basic|dilut", part))), [])
    if kinds and "dilut" not in kinds:
        return None
    said = label if _OFFICIAL.search(_ADJUSTED.sub("", label)) else " ".join(context)
    basis = ADJUSTED if _ADJUSTED.search(said) else GAAP
    loss_only = _is_loss_only(row.label if whole_label else f"{row.section} {row.label}")
    return Meaning("eps", basis, len(kinds) > 0, loss_only)


def _is_loss_only(label: str) -> bool:
    return bool(_LOSS_ONLY.search(label.lower())) and not _GAIN.search(
        label.lower().replace("income tax", "")
    )
