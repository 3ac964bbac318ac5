"""Finds the quarter or year that a sentence names, as a label such as "Q3", "FY2026" or "full year"."""

import re
from calendar import month_name

THIS_QUARTER, NEXT_QUARTER, THIS_YEAR, NEXT_YEAR = "this quarter", "next quarter", "full year", "next year"
OTHER = "other"
"""A half, a calendar year, the long term: periods that are never reported as such."""
MONTHS = list(month_name)

_MONTH = "|".join(MONTHS[1:])
_ORDINALS = ["first", "second", "third", "fourth"]
_QUARTER = (
    r"\b(?:Q(?P<number>[1-4])|(?P<digit>[1-4])(?:Q|(?:st|nd|rd|th)[- ]quarter)|"
    r"(?P<ordinal>first|second|third|fourth)[- ](?:fiscal )?quarter)(?:['’]s)?"
    r"(?:,? ?(?:of )?(?:the )?(?:fiscal |FY ?|year )*(?:20|['’]|(?<=FY)|(?<=FY )|(?<=Q))(?P<year>\d\d))?\b"
)
QUARTER_NAME = re.compile(_QUARTER, re.I)
YEAR_NAME = re.compile(
    r"\b(?:(?:fiscal|full)[- ](?:fiscal )?(?:year )?(?:of )?|FY ?|(?<![$.,\d])(?=20\d\d\b))"
    r"(?:20|['’])?(?P<year>\d\d)\b(?![.,-]\d|%)",
    re.I,
)
PERIOD_WORD = re.compile(
    rf"(?:first|second|third|fourth|next|current|coming|this|full|fiscal|calendar|year|quarter|quarterly|"
    rf"annual|half|months?|period|ended|ending|Q[1-4]|[1-4]Q\d*|FY['’]?\d*|['’]?\d+(?:st|nd|rd|th)?|{_MONTH})"
    r"(?:['’]s)?",
    re.I,
)
_BY_MONTH = re.compile(rf"\b({_MONTH}) quarter|quarter ending (?:in |on )?({_MONTH})")
_WORDS = {
    OTHER: r"\bhalf\b|\bH[12]\b|calendar|(?:long|medium)[- ](?:er[- ])?term|over time|\bexit|later this year|"
    r"\bby (?:the end|fiscal|FY|20)|(?:six|nine|[69])[- ]months?|(?:year|quarter)[- ]to[- ]date|run[- ]rate|"
    r"(?:rest|remainder|balance) of (?:the|this|fiscal|20)|per (?:year|quarter)|annuali|annually|"
    r"(?:next|last|past|trailing) \w+ (?:years|quarters|months)",
    NEXT_QUARTER: r"(?:next|current|coming) quarter",
    NEXT_YEAR: r"next (?:fiscal )?year",
    THIS_YEAR: r"(?:full|total|whole)[- ](?:fiscal )?year|\bannual\b(?! recurring)|"
    r"(?:this|for the|current(?= fiscal)) (?:fiscal )?year\b(?![- ](?:ago|over|on))",
    THIS_QUARTER: r"(?:this|for the|in the|during the) quarter|quarterly",
}
_COMPARED = re.compile(
    r"(?:compared? (?:to|with)|versus|\bvs\b|\b(?:from|over|above|below) (?:the|our|last|Q\d|fiscal|20\d\d)|"
    r"\bthan\b(?! \$?\d)|\bfrom \$?\d\S*(?: [mb]illion)? in\b|similar to|relative to|against)"
    r"(?:[^,;]|,\d|, 20\d\d\b)*",
    re.I,
)
_A_QUARTER = r"(?:three[- ]months?|1[34][- ]weeks?|quarter)(?: period)?"
_A_YEAR = r"(?:twelve[- ]months?|5[23][- ]weeks?|year)(?: period)?"
_DAY = rf"(?: ({_MONTH}) \d\d?)?(?:,? 20\d\d)?"
ENDING = re.compile(rf"(?:{_A_QUARTER}|{_A_YEAR}) ending{_DAY}", re.I)
_SAID_PLAINLY = [
    (re.compile(rf"{_A_QUARTER} ending(?= (?:{_MONTH}) \d){_DAY}", re.I), r"\1 quarter"),
    (re.compile(rf"{_A_QUARTER} ended{_DAY}", re.I), "quarterly"),
    (re.compile(rf"{_A_YEAR} end(?:ed|ing){_DAY}", re.I), "annual"),
    (re.compile(rf"(?:{_MONTH}) \d\d?, 20\d\d|(?<=quarter) of (?:this|the) (?:fiscal )?year", re.I), ""),
]


def period_in(sentence: str) -> str:
    """Returns the period that a sentence names; empty if it names none, `OTHER` if it names several."""
    sentence = _COMPARED.sub("", sentence)
    for written, meant in _SAID_PLAINLY:
        sentence = written.sub(meant, sentence)
    worded = {label for label, words in _WORDS.items() if re.search(words, sentence, re.I)}
    quarters = {quarter_label(match) for match in QUARTER_NAME.finditer(sentence)}
    months = {f"{match[1] or match[2]} quarter" for match in _BY_MONTH.finditer(sentence)}
    if OTHER in worded or len({label[:2] for label in quarters}) > 1 or len(months) > 1:
        return OTHER
    if named := quarters or months or worded & {NEXT_QUARTER}:
        return OTHER if THIS_YEAR in worded else max(named)
    if years := {f"FY20{match['year']}" for match in YEAR_NAME.finditer(sentence)}:
        return years.pop() if len(years) == 1 and THIS_QUARTER not in worded else OTHER
    return OTHER if len(worded) > 1 else next(iter(worded), "")


def quarter_label(match: re.Match[str]) -> str:
    """Returns the label for a match of `QUARTER_NAME`."""
    number = match["number"] or match["digit"] or _ORDINALS.index(match["ordinal"].lower()) + 1
    return f"Q{number} FY20{match['year']}" if match["year"] else f"Q{number}"


def is_a_quarter(label: str) -> bool:
    return label.startswith("Q") or label.endswith(" quarter")
