"""How people write figures. Every repeat in these patterns is bounded, so reading takes linear time."""

import re
from decimal import Decimal

from audit.base.days import MONTHS

ORDINALS = {"first": "1", "second": "2", "third": "3", "fourth": "4"}
ONES = "zero one two three four five six seven eight nine"
TEENS = "ten eleven twelve thirteen fourteen fifteen sixteen seventeen eighteen nineteen"
TENS = "twenty thirty forty fifty sixty seventy eighty ninety"
NUMBER_WORDS = {word: value for value, word in enumerate(f"{ONES} {TEENS}".split())} | {
    word: 10 * value for value, word in enumerate(TENS.split(), start=2)
}
POWERS = {"k": 3, "th": 3, "00": 3, "m": 6, "b": 9, "t": 12}
TABLE_SCALES = (Decimal(10**6), Decimal(10**3), Decimal(10**9))
CURRENCIES = {
    "USD": ("US$", "$", "dollars", "dollar", "cents", "cent", "¢"),
    "EUR": ("€", "euros", "euro"),
    "GBP": ("£", "pounds sterling"),
    # The yen and the yuan share a sign.
    "JPY": ("¥", "yen", "CNY", "RMB", "yuan"),
    "INR": ("₹", "rupees"),
    "KRW": ("₩",),
    "CAD": ("CA$", "C$"),
    "AUD": ("AU$", "A$"),
    "HKD": ("HK$",),
    "TWD": ("NT$",),
    "CHF": ("francs",),
}
CURRENCY_OF = {mark.casefold(): code for code, marks in CURRENCIES.items() for mark in (code, *marks)}

_CODE = r"(?:USD|EUR|GBP|JPY|CNY|RMB|INR|KRW|CAD|AUD|HKD|TWD|CHF|SEK|NOK|DKK|BRL|MXN|SGD|ZAR|NZD|ILS)"
_MARK = rf"(?:\b(?:US|CA?|AU?|HK|NT)\$|[$€£¥₹₩]|\b{_CODE}(?![a-z]))"
_MONTH = (
    r"(?:jan(?:uary)?|feb(?:ruary)?|mar(?:ch)?|apr(?:il)?|(?-i:May)|june?|july?|aug(?:ust)?"
    r"|sep(?:t|tember)?|oct(?:ober)?|nov(?:ember)?|dec(?:ember)?)"
)
_DAY = r"(?:3[01]|[12]\d|0?[1-9])"
_SCALE_WORD = r"(?:thousand|million|billion|trillion)"
_NO_UNIT = rf"(?!\w|[.,]\d|\ ?(?:%|percent|{_SCALE_WORD}))"
_ONES, _TEENS, _TENS = (f"(?:{words.replace(' ', '|')})" for words in (ONES, TEENS, TENS))
_BELOW_100 = rf"(?:{_TENS}(?:[-\ ]{_ONES})?|{_TEENS}|{_ONES})"

FIGURE = re.compile(
    rf"""
    # Terms of the trade, whose digits measure nothing.
      \b(?:10-?[KQ]|[68]-K|[24]0-F|13[DFG]|10b5-1|401\(?k|Form\ [345]|S&P\ ?500|Nasdaq[-\ ]100|Russell\ 2000
        |24/7|COVID-19|(?:52|fifty-two)[-\ ]w(?:ee)?k|(?:trailing|last|past|next)[-\ ](?:12|twelve)[-\ ]month
        |1-year|(?:three|six|nine|twelve)[-\ ]months?\ (?:ended|to)|[12]H(?:\d\d)?|H[12]|No\.\ 1)s?\b
    | \#1\b
    | \b(?P<iso_year>\d{{4}})-(?P<iso_month>\d\d)-(?P<iso_day>\d\d)(?:T[\d:.+Z-]{{5,21}})?(?!\d)
    | (?P<dated>(?<=\bon\ )|(?<=\bby\ )|(?<=since\ )|(?<=through\ ))?
      \b(?P<us_month>1[0-2]|0?[1-9])/(?P<us_day>{_DAY})
      (?:/(?P<us_year>\d{{4}}|\d\d)|(?(dated)|(?!)))\b
    | \b(?P<month>{_MONTH})\.?\ ?(?P<day>{_DAY})(?:st|nd|rd|th)?(?:(?=,\d{{4}})|{_NO_UNIT})
    | \b(?P<day_first>{_DAY})(?:st|nd|rd|th)?\ (?:of\ )?(?P<month_last>{_MONTH})\b(?!\.?\ {_DAY}\b)
    | \b(?:F?Q(?P<quarter>[1-4])|(?P<quarter_first>[1-4])Q)(?:(?:FY|')?(?P<quarter_year>(?:20)?\d\d))?\b
    | \b(?P<quarter_word>first|second|third|fourth)[-\ ](?:fiscal\ )?quarter\b
    | (?:\b[FC]Y\ ?'?|\bfiscal\ (?:year\ )?'?|(?<![\w'])')(?P<fiscal_year>(?:20)?\d\d)(?:(?=Q\d)|{_NO_UNIT})
    | \b(?!{_CODE})(?P<model>[a-z]{{1,12}}|(?-i:[A-Z]{{2,5}}-))
      (?P<model_number>\d{{1,9}}(?:\.\d{{1,3}})?)(?![\d%])
    | (?P<open>\(\ ?)?
      (?P<sign>(?<![\w%)+/-])(?<![\d%]\ )(?:[-+]|–(?=\d))|\b(?:(?<!plus\ or\ )minus|negative)\ )?
      (?:(?P<currency>{_MARK})\ ?(?:\|\ )?(?P<inner_open>\(\ ?)?(?P<inner_sign>[-+])?)?
      (?:(?P<digits>(?:\d{{1,3}}(?:,\d{{3}}){{1,6}}(?!\d)|\d{{1,24}})(?:\.\d{{1,18}})?|(?<![\w.])\.\d{{1,18}})
        |\b(?P<spelled>(?:{_ONES}|a)\ hundred(?:\ (?:and\ )?{_BELOW_100})?|{_BELOW_100}(?:\ and\ a\ half)?
          |(?:half\ )?a(?=\ {_SCALE_WORD}))\b)
      (?(open)(?P<close>\ ?(?:\|\ )?\))?|(?(inner_open)\ ?\)?))
      (?:\+?[-\ ]?(?P<scale>{_SCALE_WORD}|(?:bn|bln|bil|mm|mn|mln|mil|tn|trn)\b
          |(?(currency)[kmbt]|(?<!\ )(?-i:[kKmMBT]))\b(?![-&]\w&?(?-i:[A-Z])|&))(?:s\b)?)?
      (?:[-\ ]?(?:(?P<basis_points>basis[-\ ]points?\b|bps?\b)
          |(?P<percent>(?:\|\ )?%|percentage[-\ ]points?\b|per\ ?cent\b|(?:pct|ppts?|pp|pts?)\b
            |(?(digits)points?\b|(?!)))
          |(?P<cents>cents?\b|¢)
          |(?P<currency_after>(?:{_CODE}|dollars?|euros?|yen|yuan|rupees|francs|pounds\ sterling)\b)))?
    """,
    re.VERBOSE | re.IGNORECASE,
)
CURRENCY_MARK = re.compile(_MARK)
STATED_SCALE = re.compile(
    rf"(?:\bin |[(;,] ?|(?:{_MARK}|dollars|shares) ?)({_SCALE_WORD}(?=s\b)|(?<=\D\W)'?000(?='?s))",
    re.IGNORECASE,
)
RANGE_JOINT = re.compile(r" ?(?:-|–|to|and|or|vs\.?|versus) ?")
# A capitalised word inside a sentence ("the Model 3"), or one with a capital inside it ("iPhone 16").
PRODUCT = re.compile(
    rf"(?:(?<=[\w,] )(?=[A-Z][a-z])|\b(?=[a-z]{{1,8}}[A-Z]))(?!(?i:{_MONTH}|year|form) )([A-Za-z]{{2,20}}) $"
)
# Words that make the number before them a model's and not a count: "737 output".
OF_A_MODEL = re.compile(
    r"(?:'s|-\d{1,2})?[- ](?:output|production|program(?:me)?|family|series|line|fleet|model|platform"
    r"|ramp|rate"
    r"|backlog|certification|(?-i:MAX|Max))\b(?! \w+s\b(?<!ss)(?<!\bis)(?<!\b[hw]as) ?(?:[,.;]|$|and|in|at))",
    re.IGNORECASE,
)
NUMBER_BEFORE = re.compile(r"(?:\d[,.]\d{1,3}|\$ ?\d+)\)?%? $")
NUMBER_AFTER = re.compile(r" (?:\$ ?\(?\d|\(?\d{1,3}[,.]\d{1,3}\)?(?: |$))")


def scale(word: str) -> Decimal:
    word = word.casefold().lstrip("'")
    return Decimal(10) ** POWERS.get(word[:2], POWERS.get(word[:1], 0))


def currency(mark: str) -> str:
    return CURRENCY_OF.get(mark.casefold(), mark.upper())


def day(match: re.Match[str]) -> int:
    """Month * 100 + day, or 0 where the match is not a date."""
    if month := match["iso_month"] or match["us_month"]:
        return int(month) * 100 + int(match["iso_day"] or match["us_day"])
    if name := match["month"] or match["month_last"]:
        return (MONTHS.index(name.casefold()[:3]) + 1) * 100 + int(match["day"] or match["day_first"])
    return 0


def spelled_number(words: str) -> Decimal:
    total = Decimal(0)
    for word in re.split("[- ]", words.casefold()):
        if word == "hundred":
            total = (total or Decimal(1)) * 100
        else:
            total += Decimal("0.5") if word == "half" else NUMBER_WORDS.get(word, 0)
    return Decimal(1) if words.casefold() == "a" else total
