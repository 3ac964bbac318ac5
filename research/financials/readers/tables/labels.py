"""Works out which measure a table's row holds, and on which basis, from its label and section.

A label counts only if every word in it is understood: an unknown word may well change its meaning.
"""

import re
from dataclasses import dataclass, replace

from research.financials.figure import EPS_MEASURES, Basis
from research.financials.readers.tables.layout import Row
from research.text import currencies
from research.text.amounts import Unit
from research.text.measures import REPORTED, measure_named

_FOOTNOTE = re.compile(
    r"\((?:see )?notes? [^)]*\)|\(\w\)|\[\w\]|[*†‡^]|(?<=[a-z)]{2})\d(?:,\d)*\b|\([“\"][^)]*\)|"
    r"\([^()]*\b(?:represent|equals?\b|equivalent to)[^()]*\)"
)
_UNIT = re.compile(
    rf"(?:\bin )?(?:[A-Z]{{0,2}}{currencies.SIGN}|\b[MTk]?{currencies.CODE})"
    r"(?: ?(?:m|mn|bn|k|millions?|billions?|thousands?))?(?![A-Za-z])"
)
_IN_CENTS = re.compile(r"\b(?:cents|pence)\b|\((?:p|¢|(?:US)?\$ ?c|USc)\)", re.I)
_ALL_IN_CENTS = re.compile(r"\b(?:cents|pence) per share|per.share[^.|\n]{0,25}\b(?:cents|pence)\b", re.I)
_ADJUSTED = re.compile(r"\b(?:non gaap|non ifrs|as adjusted|adjusted|core|underlying|normali[sz]ed)\b")
_OFFICIAL = re.compile(r"\b(?:(?:u s |us )?gaap(?: basis)?|ifrs|as reported|reported|statutory)\b")
_EITHER_SIGN = re.compile(
    r"\((?:loss(?:es)?|income|earnings|profit|deficit|expense|benefit|credit|recovery|reversal|used|provided|"
    r"decrease|increase)[a-z ]*\)"
)
_OWNER = re.compile(
    r"\b(?:attributable|available|applicable|allocable|attributed) (?:to|for)\b|\bto(?= common)"
)
_AFTER_THE_NAME = r"per|basic|diluted|assuming|from|before|ex|excluding|\w*continu\w+|pro"
_OWNERS_NAME = re.compile(rf"(?:{_OWNER.pattern}).*?(?= (?:{_AFTER_THE_NAME})\b|$)")
_SIGNS_REVERSED = re.compile(r"\bloss[ /]*\((?:income|earnings|profit)\)", re.I)
_OTHER_OWNER = re.compile(r"non ?controlling|minority|participating|preferred|redeemable|restricted")
_PER_SHARE = re.compile(r"\bper (?:\w+ ){0,4}(?:share|unit|ad[sr])s?\b|\beps\b")
_PER_ADS = re.compile(r"\bad[sr]s?\b|\bdeposit[ao]ry\b")
_ALL_THE_OWNERS = re.compile(
    r"(?:the )?(?:owners|(?:ordinary |equity )?(?:share ?|equity )holders)(?: of .*)?|"
    r"parent company\b.*holders"
)
_EPS_WORD = re.compile(
    "net|income|earnings|loss(?:es)?|profit|per|common|ordinary|share|stock|unit|basic|and|diluted|fully|eps|"
    "assuming|dilution|of|total|data|amounts|information|class|[abc]|limited|partner|average|in|dollars|"
    "(?:share|stock)(?:holder|owner)s?|consolidated|u|s|us|usd|units|after|before|euro|"
    "ad[sr]s?|american|deposit[ao]ry|equivalent|for|the|period|year|quarter|result|shares|on|basis"
)
_KINDS = re.compile(r"basic|before dilut|undilut|dilut")
_FFO = re.compile(r"\b(?:nareit )?(?:a?ffo|funds from operations)\b")
_AFFO = re.compile(r"\baffo\b|\badjusted (?:ffo|funds)")
_ADJUSTED_PER_SHARE = re.compile(r"\b(?:operating|comparable|ongoing|excluding (?:special|certain) items)\b")
_ADJUSTABLE = (
    *EPS_MEASURES,
    "net_income",
    "operating_income",
    "operating_margin",
    "gross_profit",
    "gross_margin",
)
_WHOLE_COMPANY = re.compile(r"(?:(?:total|company|consolidated|enterprise|global)\b ?)+")
_CHANGE = re.compile(r"(?: ?(?:%|percent|percentage|change|growth|increase|decrease|decline))+$")
_LOSS_ONLY = re.compile(r"\bloss\b")
_GAIN = re.compile(r"income|earnings|profit|\beps\b")
_CASH_FROM_OPERATIONS = re.compile(
    r"(?:net )?cash(?: flows?)?(?: (?:provided|generated|used|from|by|in|for))+ operat(?:ing activities|ions)"
)
_BEFORE_TAX = re.compile(
    r"(?:income|earnings|loss|profit|result) before (?:\w+ for )?(?:income )?tax(?:es|ation| expense)?"
)
_NET_INCOME = re.compile(
    r"(?:net )?(?:profit|loss|result|income|earnings)(?: loss)?(?: after (?:income )?tax(?:es|ation)?)?"
    r" for the (?:financial )?(?:period|year|quarter|half year)|net result|group share of net income|"
    r"net (?:income|profit) group share"
)
_TAX = re.compile(
    r"(?:(?:provision|benefit) (?:for|from) income taxes|income tax (?:benefit|expense|provision))"
)


@dataclass(frozen=True)
class Meaning:
    measure: str
    basis: Basis
    rank: int = 0
    """Among rows of one measure, the highest is the one that analysts quote."""
    loss_only: bool = False
    """The label says "loss" and not "income", so a number without brackets may still be negative."""
    in_cents: bool = False


def plain(label: str) -> str:
    """Returns it in lower case, without footnotes, punctuation, its unit and asides like "(loss)"."""
    words = _FOOTNOTE.sub(" ", _UNIT.sub(" ", _IN_CENTS.sub(" ", label)).lower())
    shorter = _EITHER_SIGN.sub(" ", words)
    if _GAIN.search(shorter.partition("before")[0]) or _LOSS_ONLY.search(shorter) or "(loss)" not in words:
        words = shorter
    # Some PDFs lose the ligature in "profit".
    return " ".join(re.sub(r"[^a-z0-9&%]+", " ", words.replace("pro-t", "profit")).split())


def meaning_of(row: Row, title: str = "") -> Meaning | None:
    label, section = plain(row.label), plain(row.section)
    meaning = _comparable_sales(label, section, title) or _meaning(row, label, section)
    if meaning and REPORTED[meaning.measure].unit == Unit.PER_SHARE:
        in_cents = _IN_CENTS.search(f"{row.section} {row.label}") or _ALL_IN_CENTS.search(title)
        meaning = replace(meaning, in_cents=bool(in_cents))
    # A plain label under an adjusted heading may be an adjusted figure, or where its reconciliation starts.
    is_qualified = _ADJUSTED.search(section) or "continuing" in section
    if (
        meaning
        and meaning.basis == Basis.GAAP
        and is_qualified
        and meaning.measure in _ADJUSTABLE
        and not _OFFICIAL.search(label)
    ):
        return replace(meaning, basis=Basis.UNCLEAR)
    return meaning


def _comparable_sales(label: str, section: str, title: str) -> Meaning | None:
    """Recognizes the whole company's comparable sales, named by the label, or by a heading over a total."""
    whole = _WHOLE_COMPANY.match(label)
    name = _CHANGE.sub("", label[whole.end() :] if whole else label).strip()
    headings = [name] if name or not whole else [section, *map(plain, title.splitlines())]
    named = (measure_named(_CHANGE.sub("", heading)) for heading in headings)
    is_named = any(measure and measure.key == "comparable_sales" for measure in named)
    return Meaning("comparable_sales", Basis.GAAP, bool(whole)) if is_named else None


def _meaning(row: Row, label: str, section: str) -> Meaning | None:
    if _SIGNS_REVERSED.search(f"{row.section} {row.label}"):
        return None
    if per_share := _per_share(row, label, section):
        return per_share
    if _ALL_THE_OWNERS.fullmatch(label) and section.endswith("attributable to"):
        label = f"{section} {label}"
    name = _unqualified(label)
    if owned := _OWNER.search(name):
        if _OTHER_OWNER.search(name) or _PER_SHARE.search(name) or re.search(r"continu|before|exclu", name):
            return None
        name = re.sub(r"^(?=profit$|loss$)", "net ", name[: owned.start()].strip())
    measure = _measure(
        re.sub(
            r"^(?:total|consolidated|group(?! share)) (?:company |group )?| net$|(?<=share) diluted$",
            "",
            name,
        )
    )
    if measure is None or (owned and measure not in ("net_income", "ffo")):
        return None
    # Where GAAP defines no such measure, "non-GAAP" does not mean that it was adjusted.
    adjustment = _ADJUSTED.search(label if REPORTED[measure].in_gaap else label.replace("non gaap", ""))
    basis = Basis.ADJUSTED if adjustment else Basis.GAAP
    rank = bool(owned) + ("common" in label) + label.startswith("total")
    return Meaning(measure, basis, rank, _is_loss_only(row.label) and REPORTED[measure].better == 1)


def _unqualified(words: str) -> str:
    return " ".join(_OFFICIAL.sub(" ", _ADJUSTED.sub(" ", words)).split())


def _measure(name: str) -> str | None:
    for pattern, key in (
        (_CASH_FROM_OPERATIONS, "operating_cash_flow"),
        (_BEFORE_TAX, "pretax_income"),
        (_TAX, "income_tax"),
        (_NET_INCOME, "net_income"),
    ):
        if pattern.fullmatch(name):
            return key
    # Fees are only a part of a bank's noninterest income, whatever prose may mean by them.
    measure = None if name == "fee income" else measure_named(name)
    if not measure or measure.key not in REPORTED or measure.key in EPS_MEASURES or measure.growth_of:
        return None
    return measure.key if measure.unit != Unit.RATIO else None


def _per_share(row: Row, label: str, section: str) -> Meaning | None:
    """Recognizes diluted EPS or FFO per share, whether the label says it all or leans on its section."""
    whole_label = bool(_PER_SHARE.search(label))
    context = [label] if whole_label else [section, label]
    if not any(map(_PER_SHARE.search, context)) or any(map(_OTHER_OWNER.search, context)):
        return None
    said = " ".join(context)
    names = (_FFO.sub("", _ADJUSTED_PER_SHARE.sub("", _unqualified(part))) for part in context)
    if not all(_EPS_WORD.fullmatch(word) for name in names for word in _OWNERS_NAME.sub("", name).split()):
        return None
    # The label's own "basic" or "diluted" outweighs its section's.
    kinds = next((found for part in (label, section) if (found := _KINDS.findall(part))), [])
    if kinds and "dilut" not in kinds:
        return None
    if _FFO.search(said):
        return _ffo(label, said, bool(kinds))
    said = label if _OFFICIAL.search(_ADJUSTED.sub("", label)) else said
    basis = Basis.ADJUSTED if _ADJUSTED.search(said) or _ADJUSTED_PER_SHARE.search(said) else Basis.GAAP
    loss_only = _is_loss_only(row.label if whole_label else f"{row.section} {row.label}")
    return Meaning(
        "eps_per_ads" if _PER_ADS.search(" ".join(context)) else "eps", basis, bool(kinds), loss_only
    )


def _ffo(label: str, said: str, is_diluted: bool) -> Meaning | None:
    if _GAIN.search(label) or _LOSS_ONLY.search(label):
        return None  # The net income that a reconciliation to FFO starts from.
    said = label if _FFO.search(label) else said
    if _AFFO.search(said):
        return Meaning("affo_per_share", Basis.GAAP, is_diluted)
    is_adjusted = _ADJUSTED.search(said.replace("non gaap", "")) or _ADJUSTED_PER_SHARE.search(said)
    return Meaning("ffo_per_share", Basis.ADJUSTED if is_adjusted else Basis.GAAP, is_diluted)


def _is_loss_only(label: str) -> bool:
    return bool(_LOSS_ONLY.search(label.lower())) and not _GAIN.search(
        label.lower().replace("income tax", "")
    )
