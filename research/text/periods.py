"""A quarter or a year as a value: read from a sentence, and written back."""

import re
from collections import Counter
from dataclasses import dataclass
from datetime import date, timedelta

from research.text.dates import FULL_MONTH, MONTH, MONTHS, first_date, month_number

QUARTER, HALF, YEAR = 3, 6, 12
"""Lengths of period, in months."""
A_QUARTER = timedelta(weeks=13)
# Some retailers keep quarters of 12 and 16 weeks, and years of 52 or 53.
QUARTER_DAYS, HALF_YEAR_DAYS, YEAR_DAYS = range(75, 121), range(175, 190), range(355, 376)
SAME_END = timedelta(days=35)
"""How far two estimates of one period's end may differ."""
ORDINALS = {"first": 1, "second": 2, "third": 3, "fourth": 4}


@dataclass(frozen=True, slots=True)
class Period:
    """As much as is known of a period: what words call it and, once it is placed in time, its end."""

    months: int | None = None
    """Its length. 0 for one that is never reported as such, or for a balance. None where none is named."""
    quarter: int | None = None
    year: int | None = None
    """The fiscal quarter and year."""
    month: int | None = None
    """For "the June quarter"."""
    is_next: bool = False
    start: date | None = None
    end: date | None = None
    exact: bool = False
    """False if its end is only worked out, to within some weeks."""

    def __bool__(self) -> bool:
        return self.months is not None

    @classmethod
    def between(cls, start: date, end: date) -> "Period":
        return cls(round((end - start) / A_QUARTER * QUARTER), start=start, end=end, exact=True)

    @classmethod
    def from_code(cls, code: str) -> "Period":
        return _BY_CODE[code] if code in _BY_CODE else period_in(code)

    @property
    def code(self) -> str:
        """Its name as it is stored, with no dates: "Q3 FY2026", "June quarter" or "full year"."""
        numbered = [f"Q{self.quarter}" if self.quarter else "", f"FY{self.year}" if self.year else ""]
        if self.month:
            return f"{MONTHS[self.month - 1]} quarter"
        return " ".join(filter(None, numbered)) or _CODES.get(
            Period(self.months, is_next=self.is_next), "other"
        )

    @property
    def last_day(self) -> date:
        """The end of a period that is placed in time."""
        assert self.end
        return self.end

    @property
    def is_quarter(self) -> bool:
        return self.months == QUARTER

    @property
    def is_year(self) -> bool:
        return self.months == YEAR

    def may_be(self, other: "Period") -> bool:
        """Whether two names can mean one period, as "Q3" and "Q3 FY2026" can, or "full year" and "FY2026"."""
        mine, theirs = ((each.months, each.quarter, each.month, each.is_next) for each in (self, other))
        return mine == theirs and (self.year == other.year or None in (self.year, other.year))

    def ends_near(self, day: date) -> bool:
        return self.end is not None and abs(self.end - day) <= SAME_END

    def matches(self, other: "Period") -> bool:
        """Whether two periods that are placed in time are one."""
        numbered_alike = None in (self.quarter, other.quarter) or self.quarter == other.quarter
        return (
            self.months == other.months and numbered_alike and bool(other.end and self.ends_near(other.end))
        )

    def is_a_year_before(self, other: "Period") -> bool:
        if self.months != other.months:
            return False
        if self.end and other.end:
            return (other.end - self.end).days in YEAR_DAYS
        return ((self.year or 0) + 1, self.quarter) == (other.year, other.quarter)

    def __str__(self) -> str:
        """Returns words to follow "in", or "" if it names no quarter, year or dated half."""
        if self.months == HALF and self.exact:
            return f"the half-year ended {self.end}"
        if not (self.is_quarter or self.is_year):
            return ""
        length = "year" if self.is_year else "quarter"
        if self.exact:
            return f"the {length} ended {self.end}"
        if self.year:
            return f"fiscal {self.year}" if self.is_year else f"Q{self.quarter} of fiscal {self.year}"
        if self.end:
            return f"the {length} to about {self.end:%B %Y}"
        if self.quarter:
            return f"Q{self.quarter}"
        if self.month:
            return f"the {MONTHS[self.month - 1]} quarter"
        if self.is_next:
            return f"the next {length}"
        return "the full year" if self.is_year else "the quarter"


UNNAMED = Period()
OTHER = Period(0)
"""A half, a calendar year, the long term, or several periods at once."""
THIS_QUARTER, NEXT_QUARTER = Period(QUARTER), Period(QUARTER, is_next=True)
THIS_YEAR, NEXT_YEAR = Period(YEAR), Period(YEAR, is_next=True)
_CODES = {
    UNNAMED: "",
    OTHER: "other",
    THIS_QUARTER: "this quarter",
    NEXT_QUARTER: "next quarter",
    Period(HALF): "six months",
    Period(9): "nine months",
    THIS_YEAR: "full year",
    NEXT_YEAR: "next year",
}
_BY_CODE = {code: period for period, code in _CODES.items()}

QUARTER_NAME = re.compile(
    r"\b(?:(?:Q|quarter (?=[1-4],? 20\d\d))(?P<number>[1-4])|"
    r"(?P<digit>[1-4])(?:Q|(?:st|nd|rd|th)[- ]quarter)|"
    rf"(?P<ordinal>{'|'.join(ORDINALS)})[- ](?:fiscal )?quarter)(?:['’]s)?"
    r"(?:,? ?(?:of )?(?:the )?(?:fiscal |FY ?|year )*(?:20|['’]|(?<=FY)|(?<=FY )|(?<=Q))(?P<year>\d\d))?\b",
    re.I,
)
YEAR_NAME = re.compile(
    r"\b(?:(?:fiscal|full)[- ](?:fiscal )?(?:year )?(?:of )?|FY ?|(?<![$.,\d])(?=20\d\d\b))"
    r"(?:20|['’])?(?P<year>\d\d)\b(?![.,-]\d|%)",
    re.I,
)
PERIOD_WORD = re.compile(
    rf"(?:{'|'.join(ORDINALS)}|next|current|coming|this|full|fiscal|calendar|year|quarter|quarterly|annual|"
    rf"half|three|six|nine|twelve|months?|period|ended|ending|Q[1-4]|[1-4]Q\d*|FY['’]?\d*|['’]?\d+(?:st|nd|rd|th)?|{FULL_MONTH})"
    r"(?:['’]s)?",
    re.I,
)
_BY_MONTH = re.compile(rf"\b({FULL_MONTH}) quarter|quarter ending (?:in |on )?({FULL_MONTH})")
_WORDS = {
    OTHER: r"\bhalf\b|\bH[12]\b|calendar|(?:long|medium)[- ](?:er[- ])?term|over time|\bexit|later this year|"
    r"\bby (?:the end|fiscal|FY|20\d\d)|"
    r"(?:six|nine|[69])[- ]months?|(?:year|quarter)[- ]to[- ]date|run[- ]rate|"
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
    r"(?:[^,;]|,\d|, 20\d\d\b)*|\((?:\w+ )?(?:FY)?(?:20)?\d\d(?:/\d\d)?: [^()]*\)",
    re.I,
)
_A_QUARTER = r"(?:three[- ]months?|1[34][- ]weeks?|quarter)(?: period)?"
_A_YEAR = r"(?:twelve[- ]months?|5[23][- ]weeks?|year)(?: period)?"
_DAY = rf"(?: ({FULL_MONTH}) \d\d?)?(?:,? 20\d\d)?"
ENDING = re.compile(rf"(?:{_A_QUARTER}|{_A_YEAR}) ending{_DAY}", re.I)
_SAID_PLAINLY = [
    (re.compile(rf"{_A_QUARTER} ending(?= {FULL_MONTH} \d){_DAY}", re.I), r"\1 quarter"),
    (re.compile(rf"{_A_QUARTER} ended{_DAY}", re.I), "quarterly"),
    (re.compile(rf"{_A_YEAR} end(?:ed|ing){_DAY}", re.I), "annual"),
    (re.compile(rf"{FULL_MONTH} \d\d?, 20\d\d|(?<=quarter) of (?:this|the) (?:fiscal )?year", re.I), ""),
]
_OF_A_YEAR = r"(?:,? (?:of |in )?(?:the |its |our )?(?:fiscal|financial|FY)(?: year)?)?"
_LENGTHS = re.compile(
    rf"\b(?:(?P<half>(?:half[- ]year(?:ly)?|(?:first|second|1st|2nd)[- ]half|(?:H[12]|[12]H|HY)(?![a-z])|"
    rf"(?:six|6)[- ]months?|2[67][- ]weeks|semi-?annual){_OF_A_YEAR})|"
    rf"(?P<quarter>(?:quarter(?![- ](?:over|on|to))|(?:Q[1-4]|[1-4]Q)(?![a-z])|(?:three|3)[- ]months?|"
    rf"1[2-7][- ]weeks){_OF_A_YEAR})|"
    rf"(?P<other>(?:(?:nine|9)[- ]months?|9M\b|year[- ]to[- ]date|trailing){_OF_A_YEAR})|"
    r"(?P<year>(?:full|fiscal|financial)[- ](?:20\d\d )?(?:fiscal )?year|annual\b(?! recurring)|"
    r"year[- ]end(?:ed|ing|(?= re))|for the year\b(?!-)|(?:twelve|12)[- ]months?|"
    r"5[23][- ]weeks?|FY(?![a-z])))",
    re.I,
)
_MONTH_TO_MONTH = re.compile(rf"\b({MONTH}) ?[-–] ?({MONTH})\b(?: 20\d\d)?")
_IN_WORDS = {QUARTER: "quarterly", HALF: "six months", 9: "nine months", YEAR: "annual"}
_MONTHS_IN = {"quarter": QUARTER, "half": HALF, "other": 9, "year": YEAR}
_ENDED = {
    QUARTER: "quarter|three months|weeks",
    HALF: "half|six months|2[67] weeks",
    YEAR: "(?<!half.)year|twelve months|5[23] weeks",
}


def lengths_in(words: str) -> set[int]:
    """Returns the length in months of each period that the words name, other than in a comparison."""
    return {_MONTHS_IN[match.lastgroup or ""] for match in _LENGTHS.finditer(_own_words(words))}


def months_from(first: str, last: str) -> int:
    """Returns the length of a period such as "Oct-Dec", from its months' names or numbers."""
    return (month_number(last) - month_number(first)) % YEAR + 1


def _own_words(words: str) -> str:
    """Drops comparisons, and says "quarterly" for "April-June 2025"."""
    return _MONTH_TO_MONTH.sub(
        lambda match: _IN_WORDS.get(months_from(match[1], match[2]), match[0]), _COMPARED.sub("", words)
    )


def period_in(sentence: str) -> Period:
    """Returns the period that a sentence names: `UNNAMED` if it names none, and `OTHER` if several."""
    sentence = _own_words(sentence)
    for written, meant in _SAID_PLAINLY:
        sentence = written.sub(meant, sentence)
    worded = {period for period, words in _WORDS.items() if re.search(words, sentence, re.I)}
    quarters = set(map(quarter_named, QUARTER_NAME.finditer(sentence)))
    months = {Period(QUARTER, month=month_number(one or other)) for one, other in _BY_MONTH.findall(sentence)}
    if OTHER in worded or len({each.quarter for each in quarters}) > 1 or len(months) > 1:
        return OTHER
    if named := quarters or months or worded & {NEXT_QUARTER}:
        return OTHER if THIS_YEAR in worded else max(named, key=lambda each: each.year or 0)
    return _year_in(sentence, worded)


def _year_in(sentence: str, worded: set[Period]) -> Period:
    if years := {2000 + int(year) for year in YEAR_NAME.findall(sentence)}:
        return Period(YEAR, year=years.pop()) if len(years) == 1 and THIS_QUARTER not in worded else OTHER
    return OTHER if len(worded) > 1 else next(iter(worded), UNNAMED)


def quarter_named(match: re.Match[str]) -> Period:
    """Returns the quarter that `QUARTER_NAME` matched."""
    number = int(match["number"] or match["digit"] or ORDINALS[match["ordinal"].lower()])
    return Period(QUARTER, number, 2000 + int(match["year"]) if match["year"] else None)


def quarter_most_named(text: str) -> int | None:
    """Returns the quarter that a call names most, for one whose opening does not say what it reports."""
    named = Counter(quarter_named(match).quarter for match in QUARTER_NAME.finditer(text))
    return named.most_common(1)[0][0] if named else None


def period_ended(opening: str, months: int) -> date | None:
    """Returns the day on which the opening says that a period of this length ended."""
    ended = re.search(rf"(?i)(?:{_ENDED[months]})[^.\n]{{0,40}}? end(?:ed|ing)(?: on)? (.{{8,20}})", opening)
    return first_date(ended[1]) if ended else None


def quarter_reported(title: str, opening: str) -> Period:
    """Returns the fiscal quarter and year that a release or call is about, as far as it says."""
    if joined := re.search(r"fiscal (20\d\d)Q([1-4])", title):
        return Period(QUARTER, int(joined[2]), int(joined[1]))
    for text in (title, opening):
        if named := QUARTER_NAME.search(text):
            near = (title, opening[max(0, (at := opening.find(named[0])) - 30) : at + 45])
            fiscal = (match for t in near for match in YEAR_NAME.finditer(t) if not match[0].isdigit())
            leading = re.search(r"\b20(\d\d) $", text[: named.start()])
            year = named["year"] or next((match["year"] for match in fiscal), leading and leading[1])
            return Period(QUARTER, quarter_named(named).quarter, 2000 + int(year) if year else None)
    return THIS_QUARTER
