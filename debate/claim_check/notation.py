"""What digits may be besides an amount: a date, a quarter, a product's name. Every repeat is bounded."""

import re
from decimal import Decimal

from research.text import currencies, numbers
from research.text.dates import MONTH, month_number
from research.text.numbers import SCALE_WORD
from research.text.periods import ORDINALS

TABLE_SCALES = (Decimal(10**6), Decimal(10**3), Decimal(10**9))

_DAY = r"(?:3[01]|[12]\d|0?[1-9])"
_NO_UNIT = rf"(?!\w|[.,]\d|\ ?(?:%|percent|{SCALE_WORD}))"

FIGURE = re.compile(
    rf"""
    # Terms of the trade, whose digits measure nothing.
      \b(?:10-?[KQ]|[68]-K|[24]0-F|13[DFG]|10b5-1|401\(?k|Form\ [345]|S&P\ ?500|Nasdaq[-\ ]100|Russell\ 2000
        |24/7|COVID-19|(?:52|fifty-two)[-\ ]w(?:ee)?k|(?:trailing|last|past|next)[-\ ](?:12|twelve)[-\ ]month
        |1-year|(?:three|six|nine|twelve)[-\ ]months?\ (?:ended|to)|[12]H(?:\d\d)?|H[12]|No\.\ 1)s?\b
    | \#1\b
    | \(?\b(?P<iso_year>\d{{4}})-(?P<iso_month>\d\d)-(?P<iso_day>\d\d)(?:T[\d:.+Z-]{{5,21}})?(?!\d)
    | (?P<dated>(?<=\bon\ )|(?<=\bby\ )|(?<=since\ )|(?<=through\ ))?
      \b(?P<us_month>1[0-2]|0?[1-9])/(?P<us_day>{_DAY})
      (?:/(?P<us_year>\d{{4}}|\d\d)|(?(dated)|(?!)))\b
    | \b(?P<month>{MONTH})\.?\ ?(?P<day>{_DAY})(?:st|nd|rd|th)?(?:(?=,\d{{4}})|{_NO_UNIT})
    | \b(?P<day_first>{_DAY})(?:st|nd|rd|th)?\ (?:of\ )?(?P<month_last>{MONTH})\b(?!\.?\ {_DAY}\b)
    | \b(?:F?Q(?P<quarter>[1-4])|(?P<quarter_first>[1-4])Q)(?:(?:FY|')?(?P<quarter_year>(?:20)?\d\d))?\b
    | \b(?P<quarter_word>{"|".join(ORDINALS)})[-\ ](?:fiscal\ )?quarter\b
    | (?:\b[FC]Y\ ?'?|\bfiscal\ (?:year\ )?'?|(?<![\w'])')(?P<fiscal_year>(?:20)?\d\d)(?:(?=Q\d)|{_NO_UNIT})
    | \b(?![KMB]?{currencies.CODE})(?P<model>phase\ |[a-z]{{1,12}}|(?-i:[A-Z]{{2}}[A-Za-z]{{0,3}}-))
      (?P<model_number>\d{{1,9}}(?:\.\d{{1,3}})?)(?![\d%])
    | {numbers.PATTERN}
    """,
    re.VERBOSE | re.IGNORECASE,
)
CURRENCY_MARK = re.compile(currencies.BEFORE)
STATED_SCALE = re.compile(
    rf"(?:\bin |[(;,] ?|(?:{currencies.BEFORE}|dollars|shares) ?)({SCALE_WORD}(?=s\b)|(?<=\D\W)'?000(?='?s))",
    re.IGNORECASE,
)
RANGE_JOINT = re.compile(r" ?(?:-|–|to|and|or|vs\.?|versus) ?")
# A capitalised word inside a sentence ("the Model 3"), or one with a capital inside it ("iPhone 16").
PRODUCT = re.compile(
    rf"(?:(?<=[\w,] )(?=[A-Z][a-z])|\b(?=[a-z]{{1,8}}[A-Z]))(?!(?i:{MONTH}|year|form) )([A-Za-z]{{2,20}}) $"
)
NUMBER_BEFORE = re.compile(r"(?:\d[,.]\d{1,3}|\$ ?\d+)\)?%? $")
NUMBER_AFTER = re.compile(r" (?:\$ ?\(?\d|\(?\d{1,3}[,.]\d{1,3}\)?(?: |$))")


def currency(mark: str) -> str:
    """The yen and the yuan share a sign, so the check does not tell them apart."""
    code = currencies.currency_of(mark) or mark.upper()
    return "JPY" if code == "CNY" else code


def day(match: re.Match[str]) -> int:
    """Month * 100 + day, or 0 where the match is not a date."""
    month = match["iso_month"] or match["us_month"] or match["month"] or match["month_last"]
    if not month:
        return 0
    return month_number(month) * 100 + int(
        match["iso_day"] or match["us_day"] or match["day"] or match["day_first"]
    )
