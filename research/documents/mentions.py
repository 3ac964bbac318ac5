"""Finds the companies that a text names. A wrong match costs more than a miss, so doubt means no match."""

import re
from collections.abc import Iterable, Iterator
from functools import lru_cache

from research.models import Company

_LEGAL = r"inc|incorporated|corp|corporation|co|company|ltd|limited|plc|llc|l\.?p|n\.?v|s\.?a|ag|se|a/s"
_LEGAL_ENDING = re.compile(rf"(?:[\s,&]+(?:{_LEGAL}|class [a-c]|new|adr)\b\.?|\s*/\w+/?|\s*\(.*\))+$", re.I)
_GENERIC_ENDING = re.compile(
    r"(?:\s+(?:holdings?|group|platforms|technologies|systems|communications|wholesale|motor)|[. ]com)+$",
    re.I,
)

# Names that are also everyday words, places or people.
_EVERYDAY = re.compile(
    r"adobe|affirm|align|ally|alphabet|amazon|apple|arm|ball|block|booking|box|carnival|carrier|"
    r"caterpillar|chewy|coach|compass|corning|crown|delta|discover|dover|dow|duke|elastic|ford|fox|gap|"
    r"intel|lemonade|lucid|marathon|match|meta|micron|monday|mosaic|nasdaq|news|nice|oracle|orange|pool|"
    r"progressive|root|sea|shell|snap|snowflake|southern|square|strategy|target|toast|total|toto|"
    r"travelers|unity|upstart|visa|waters|williams|workday|zoom",
    re.I,
)
_ACTS_AS_A_COMPANY = re.compile(
    r"(?:['’]s)?\s+(?:(?:just|also|today|has|had|will|is|to|may|could)\s+)*"
    r"(?:shares?|stock|shareholders|investors|earnings|revenues?|profits?|margins?|guidance|quarter\w*|"
    r"q[1-4]|ceo|cfo|chief|executives?|board|valuation|said|says|report(?:s|ed)?|announc\w+|unveil\w*|"
    r"launch\w*|post(?:s|ed)|beats?|miss(?:es|ed)|rais(?:es|ed)|cuts|plans|expects|warn(?:s|ed)|su(?:es|ed)|"
    r"faces|files|suspend\w+|lower(?:s|ed)|reaffirm\w+|den(?:ies|ied)|debuts|hires|settle[sd]|"
    r"acquir\w+|buys?|bought|agree[sd]|hire[sd]|los(?:es|t)|wins|won|fined|recall(?:s|ed)|names|named|"
    r"(?:up|down)graded|(?:rose|fell|gained|dropped|jumped|slid|climbed)\s+\d)\b",
    re.I,
)
_BUSINESS = re.compile(
    r"\b(?:shares|stocks?|investors?|earnings|revenues?|margins?|ceo|cfo|analysts?|wall street|company|"
    r"companies|quarter(?:ly)?|antitrust|lawsuit|court|regulators?|sec|fda|ftc|tariffs?|[mb]illion|"
    r"suppliers?|software|chips?|ai|tech|devices?|apps?|\w*phones?|acquisition|buybacks?|dividend|guidance|"
    r"results|valuation|(?:down|up)grade[sd]?|price target|products?|manufacturing|operations|bankruptcy|"
    r"accounting|users|(?-i:[a-z]{1,3}[A-Z][a-z]+))\b",
    re.I,
)
# What stands near those names when they are meant in their everyday sense.
_EVERYDAY_SENSE = re.compile(
    r"\b(?:fruits?|orchards?|growers?|farm(?:s|ers?)|harvests?|crops?|pies?|cider|juice|trees?|pears?|"
    r"bananas?|recipes?|rainforest|deforestation|river|immigra\w+|passports?|h-1b|embassy|applicants?|"
    r"variant|shell compan\w+|(?:inflation|emissions?|climate) targets?)\b",
    re.I,
)
_A_VERB = re.compile(
    r" (?:[a-z]+(?:s|ed)|is|was|will|to|may|could|can|and|hit|cut|set|sold|paid|made|took)\b", re.I
)
_ANOTHER_NAME_FOLLOWS = re.compile(
    r"\s+(?:Hospitality|REIT|Bank|Bancorp|Realty|Trust|County|Valley|River|Basin|[Rr]ainforest|Street|"
    r"Jones)\b"
)
_ANOTHER_NAME_PRECEDES = re.compile(r"\b(?:Big|Nikola|Price|price)\s$")
_EXCHANGE = r"(?i:nyse(?: ?arca| american)?|nasdaq\w{0,2}|amex|otc\w{0,4}|lse|tsx|ticker|symbol)"
# Tickers that are also words or abbreviations count only as $ALL or NYSE: ALL.
_WORD_TICKERS = re.compile(
    r".{1,2}|ALL|ANY|API|APP|ARE|ARM|BEST|BIG|BILL|BOX|CAN|CAR|CARS|CASH|CAT|CEO|COO|COST|CPI|DASH|DAY|DOC|"
    r"DOW|"
    r"EAT|EDIT|EPS|ESG|ETF|EVER|EYE|FAST|FCF|FIVE|FOR|FOUR|FUN|GAP|GDP|GOLD|GOOD|HAS|HOPE|ICE|IPO|IRS|JOB|"
    r"KEY|LIFE|LNG|LOVE|LOW|MAIN|MAN|MAR|NET|NEW|NEXT|NICE|NOW|ONE|OPEN|OUT|PATH|PAY|PEAK|PLAY|PLUS|POOL|"
    r"POST|"
    r"PPI|REAL|ROOT|RUN|SAFE|SAVE|SEE|SHOP|SITE|SNAP|SNOW|SPOT|SUN|TEAM|TECH|TOP|TRUE|TWO|UNIT|USA|USB|USD|"
    r"WELL|WOW|YOU|\d+"
)


def mentioned_companies(text: str, companies: Iterable[Company]) -> list[Company]:
    """Returns the companies that the text names by name, alias or ticker, in order of first mention."""
    firsts = [(places[0], company) for company in companies if (places := mentions(text, company))]
    return [company for _, company in sorted(firsts, key=lambda first: first[0])]


def mentions(text: str, company: Company) -> list[int]:
    """The offsets at which the text names the company."""
    places = set(_ticker_mentions(text, company.ticker))
    # A fund goes by its whole name only: Vanguard is not the Vanguard S&P 500 ETF.
    own = [company.name] if company.is_fund else [_without_legal_form(company.name), short_name(company.name)]
    for name in {*own, *company.aliases} - {""}:
        places.update(_name_mentions(text, name, established=bool(places)))
    return sorted(places)


def short_name(name: str) -> str:
    """Returns the company's everyday name: "Meta" for "Meta Platforms, Inc."."""
    return _GENERIC_ENDING.sub("", _without_legal_form(name))


def same_name(one: str, other: str) -> bool:
    first, second = (re.sub(r"\W", "", short_name(name)).casefold() for name in (one, other))
    return bool(first) and first == second


def _without_legal_form(name: str) -> str:
    return re.sub(r"^the\s+", "", _LEGAL_ENDING.sub("", name.strip()), flags=re.I)


def _ticker_mentions(text: str, ticker: str) -> Iterator[int]:
    symbol = re.escape(ticker).replace(r"\.", "[-./]") + r"(?![\w&]|[-./][A-Z]\b)"
    marked = rf"(?:(?<!\w)\$(?!\d)|\b{_EXCHANGE}\s*:\s*){symbol}"
    bare = rf"|(?<![\w$./-]){symbol}" if not _WORD_TICKERS.fullmatch(ticker) else ""
    if ticker.partition(".")[0] in text:
        yield from (match.start() for match in re.finditer(marked + bare, text))


@lru_cache(maxsize=1024)
def _name_pattern(name: str) -> re.Pattern[str]:
    words = (re.escape(word) for word in re.split(r"[\s,.'’-]+", name) if word)
    return re.compile(r"(?<![\w@/.])" + r"[\s,.'’-]{0,2}".join(words) + r"(?!\w)", re.I)


def _name_mentions(text: str, name: str, established: bool) -> list[int]:
    matches = [
        match
        for match in _name_pattern(name).finditer(text)
        if all(not word.islower() or word in name.split() or len(word) < 4 for word in match[0].split())
        and (not match[0].islower() or name.islower())
        and not _ANOTHER_NAME_FOLLOWS.match(text, match.end())
        and not _EVERYDAY_SENSE.match(text, match.end() + 1)
        and not _ANOTHER_NAME_PRECEDES.search(text[max(0, match.start() - 8) : match.start()])
    ]
    doubtful = (_EVERYDAY.fullmatch(name) or len(name) < 3) and not established
    if doubtful and not any(_is_the_company(text, match) for match in matches):
        return []
    return [match.start() for match in matches]


def _is_the_company(text: str, match: re.Match[str]) -> bool:
    before, after = text[max(0, match.start() - 200) : match.start()], text[match.end() : match.end() + 200]
    if re.match(rf"(?i:,?\s+(?:{_LEGAL})\b)|\s*\([A-Z.]{{1,6}}\)", after):
        return True
    around = f"{before} {after}"
    if _EVERYDAY_SENSE.search(around):
        return False
    if _ACTS_AS_A_COMPANY.match(after):
        return True
    # A capital letter shows a name only inside a sentence. At its start, what follows must show it.
    inside = re.search(r"(?:\b[a-z]+|,|\bvs\.) $", before)
    a_name = inside or re.match(r"['’]s\b|,? (?:and )?[A-Z]", after) or _A_VERB.match(after)
    also_a_word = not inside and re.search(rf"\b{re.escape(match[0].lower())}s?\b(?!\.com)", around)
    return bool(a_name and not also_a_word and _BUSINESS.search(around))
