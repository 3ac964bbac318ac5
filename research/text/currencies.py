"""The one table of currencies, and which of them a sign, a code or a name means."""

import re
from collections import Counter

# Each currency's signs and names. Of several that share one, the first is the likeliest.
CURRENCIES = {
    "USD": ("US$", "$", "¢", "U.S. dollar", "dollar", "cent"),
    "CAD": ("CA$", "C$", "CDN$", "$", "¢", "Canadian dollar", "dollar", "cent"),
    "AUD": ("AU$", "A$", "$", "Australian dollar", "dollar", "cent"),
    "HKD": ("HK$", "$", "Hong Kong dollar", "dollar"),
    "NZD": ("NZ$", "$", "New Zealand dollar", "dollar"),
    "SGD": ("S$", "$", "Singapore dollar", "dollar"),
    "TWD": ("NT$", "NTD", "Taiwan dollar"),
    "EUR": ("€", "euro", "cent"),
    "GBP": ("£", "pounds sterling", "pence"),
    "JPY": ("¥", "yen"),
    "CNY": ("RMB", "¥", "yuan", "renminbi"),
    "INR": ("₹", "rupee"),
    "KRW": ("₩", "Korean won"),
    "CHF": ("franc",),
    "BRL": ("R$", "reais"),
    "MXN": ("MX$", "$", "Mexican peso"),
    "ILS": ("NIS", "shekel"),
    "SEK": ("krona", "kronor"),
    **dict.fromkeys(("NOK", "DKK"), ("kroner",)),
    "ZAR": ("South African rand",),
    "ARS": ("AR$", "$", "Argentine peso"),
    "CLP": ("$", "Chilean peso"),
    "COP": ("COP$", "$", "Colombian peso"),
    "PHP": ("₱", "Philippine peso"),
    "PEN": ("Peruvian soles",),
    "TRY": ("₺", "Turkish lira"),
    "PLN": ("zloty",),
    "IDR": ("rupiah",),
    "MYR": ("ringgit",),
    "THB": ("baht",),
    "KZT": ("tenge",),
    **dict.fromkeys(("AED", "CZK", "HUF", "ISK", "SAR", "VND"), ()),
}
ANY = "¤"
"""Stands before a bare number that is known to be money, in whichever currency is usual there."""
MOSTLY = 0.8

_MARKS = [(code, mark) for code, marks in CURRENCIES.items() for mark in (code, *marks)]
_NAMES = dict.fromkeys(mark for _, mark in _MARKS if mark[-1].islower() and mark not in ("cent", "pence"))
_NAME = "|".join(map(re.escape, _NAMES)).replace(r"\ ", "[ ]")

SIGNS = "".join(sorted({mark for _, mark in _MARKS if len(mark) == 1} - {"¢"}))
SIGN = f"[{SIGNS}]"
_CODES = (mark for _, mark in _MARKS if mark.isalpha() and mark.isupper())
_ALSO_WORDS = ("COP", "PEN", "TRY")
CODE = f"(?:{'|'.join(f'(?-i:{code})' if code in _ALSO_WORDS else code for code in _CODES)})"
SYMBOL = rf"(?:\b[A-Z]{{1,3}}\$|{SIGN})"
BEFORE = rf"(?:{SYMBOL}|{ANY}|\b{CODE}(?![A-Za-z]))"
"""What may stand before a sum."""
SCALED_CODE = rf"\b(?-i:[KMB]{CODE})(?![A-Za-z])"
"""The Nordic "MSEK 226" and "97.5 MEUR" have their scale in their code."""
AFTER = rf"(?:{CODE}|(?:{_NAME})s?)"
"""What may stand after one."""

_BEFORE_A_SUM = re.compile(rf"({BEFORE}|(?<=\b[MTKk]){CODE}) ?\(?\d")
_TRANSLATION = re.compile(rf"(?<=[\dn]) \((?:approximately )?{BEFORE} ?\d[^()]{{0,60}}\)")
_IN_A_HEADING = re.compile(
    rf"({BEFORE}|(?<=\b[MTKk]){CODE}\b|\b{CODE}(?=(?:m|mn|bn|k)\b))|"
    rf"(?:\b(?:in|of) (?:\w+ )??|\()((?i:{AFTER}))\b"
)
_ANY_MARK = re.compile(rf"{SYMBOL}|\b{CODE}\b|\b(?i:(?:{_NAME})s?|sterling|pence|pesos)\b")
_ALL_AMOUNTS_IN = re.compile(r"(?:amounts|figures|results)[^.\n]{0,60} in (\w+ (?:dollars|pesos))", re.I)


def codes_of(mark: str) -> tuple[str, ...]:
    """Returns the currencies that a sign, code or name may mean, the likeliest first."""
    forms = mark.casefold(), mark.casefold().removesuffix("s")
    return tuple(code for code, known in _MARKS if known.casefold() in forms)


def currency_of(mark: str, usual: str = "") -> str:
    """Returns the mark's currency, or "" if it is unknown. `usual` settles a shared sign, or none."""
    if mark in ("", ANY):
        return usual
    codes = codes_of(mark)
    return usual if usual in codes else next(iter(codes), "")


def currency_named(heading: str, usual: str = "") -> str:
    """Returns the currency that a heading or a row names. One that is no dollar goes before one that is."""
    named = [currency_of(sign or name, usual) for sign, name in _IN_A_HEADING.findall(heading)]
    return next((code for code in named if code != "USD"), "USD" if named else "")


def names_another_than(code: str, text: str) -> bool:
    """Whether the text has a sign, code or name that cannot mean this currency."""
    return any(code not in codes_of(mark) for mark in _ANY_MARK.findall(text))


def usual_currency(text: str) -> str:
    """Returns the currency that a document says it is in, or else that of most of its sums, or else ""."""
    stated = (currency_of(name) for name in _ALL_AMOUNTS_IN.findall(text))
    if code := next(filter(None, stated), ""):
        return code
    in_china = "CNY" if re.search(r"\b(?:RMB|CNY|Renminbi)", text) else ""
    counts = Counter(
        currency_of(mark, in_china) for mark in _BEFORE_A_SUM.findall(_TRANSLATION.sub("", text))
    )
    return next((code for code, count in counts.most_common(1) if count >= MOSTLY * counts.total()), "")
