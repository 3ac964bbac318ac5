"""Works out from the words around a measure whether it is the whole company's or one segment's."""

import re

from research.text.measures import family, mentions
from research.text.periods import PERIOD_WORD

_QUALIFIERS = """
total company companywide wide consolidated overall enterprise group global worldwide net gross diluted
basic fully effective record gaap non adjusted adj core normalized underlying organic reported operational
comparable pro forma constant currency cash annual average strong solid robust higher lower positive
negative updated revised new initial preliminary expected estimated projected projecting as all time high
over on yoy y continuing operations operating basis tax after pre equivalent taxable nareit common blended
owned best good very healthy outstanding excellent approximately u s per share dollar dollars same store end
broad based
"""
_FUNCTION_WORDS = """
a an the our its their we it and or but with that which while for in of to at by from is are was were be
been have has had will would should also now still both this these those so then finally additionally lastly
however therefore result results resulting expect expects expecting anticipate anticipates anticipating
forecast forecasts forecasting project projects estimate estimates estimating target targets targeting see
sees saw guide guiding report reports reporting post posted posting achieve achieved achieving deliver
delivers delivered delivering generate generates generated generating produce produced producing drive drove
driving record recorded grow grew growing raise raises raised raising increase increases increased
increasing lowers lowered lowering reduce reduced reducing reaffirm reaffirms reaffirming reaffirmed
reiterate reiterating maintain maintains maintaining maintained narrow narrows narrowed narrowing update
updates updating holding announce announced announces provide providing include includes including assume
assumes assuming reflect reflects imply implies implying yield yielding yielded represents representing plan
plans planning believe think guidance outlook into toward about regarding declared paid finished ended where
when because cuts initiates initiating adjusts introduces introducing issues issuing sets gives reiterates
confirms lifts revises today
"""
_LINKING = """
is are was were be been being has have had to of at in for the a an by from and or our its we it now still
also again currently estimated estimate came landed total totaled totaling totalled reach reached reaching
amounted remain remains remained about around approximately roughly nearly almost just only slightly over more
than near further another rate that which stood stands finished end loss profit income during unchanged flat
percentage level both set hit record as follows y ago earlier
"""
QUALIFIERS, FUNCTION_WORDS = frozenset(_QUALIFIERS.split()), frozenset(_FUNCTION_WORDS.split())
LINKING = frozenset(_LINKING.split())
"""The words that may stand between a measure and its amount."""

BY_SEGMENT = (
    *("revenue", "comparable_sales", "gross_margin", "operating_income", "operating_margin"),
    *("ebitda", "ebitda_margin"),
)
"""The measures that a company often gives for a part of its business."""

_WHOLE = re.compile(r"\b(?:total|company|consolidated|overall|enterprise|group|GAAP)\b", re.I)
_PLACED = re.compile(
    r"\b(?i:in|for|within|at|across|from|(?:turning|moving(?: on)?) to|starting with) (?:our |the |its )?"
    r"((?:[A-Z][\w'’.-]*(?: (?:and |& )?|(?=\W|$))){1,5}|"
    r"(?:[\w&-]+ ){1,4}?(?=segments?\b|business(?:es)?\b|divisions?\b|regions?\b|brands?\b|channel\b))"
)
_OPENS = re.compile(
    r"\W*(?:(?:And|So|Now|Lastly|Finally),? )?(?:[Ii]n|[Ff]or|[Ww]ithin|(?:[Tt]urning|[Mm]oving(?: on)?) to) "
    r"((?:[\w&'’-]+ ){0,4}[\w&'’-]+),"
)
_ANOTHER_SUBJECT = re.compile(
    r"\W*(?:Our |The )?((?:[A-Z][\w&'’-]* ){1,4}|(?:[\w&-]+ ){1,4}(?=segment|division))"
    r"(?:segment |business |division )?(?:also )?(?:had|was|saw|grew|delivered|posted|generated)\b"
)
_NOT_A_PART = re.compile(
    r"\b(?:addition|summary|closing|fact|short|context|example|slides?|pages?|terms|light|line|spite|order|"
    r"response|reference|comparison|purposes|modeling|financials?|statements?|sheet|flows?|P&L|expenses?|"
    r"revenues?|margins?|earnings|profitability|taxes|liquidity|performance|highlights|details?|numbers)\b",
    re.I,
)


def words_of(text: str) -> list[str]:
    return re.findall(r"[^\W_]+(?:['’&][^\W_]+)?", text)


def is_neutral(word: str) -> bool:
    """Whether a word beside a measure leaves it the company's own, as "total" or "third" does."""
    return word.lower().removesuffix("'s").removesuffix("’s") in QUALIFIERS or bool(
        PERIOD_WORD.fullmatch(word)
    )


def modifiers(before: str) -> str:
    """Returns the words that stand directly before a measure and describe it: "full-year Cloud "."""
    start = len(before)
    for word in reversed(list(re.finditer(r"\S+", before))[-9:]):
        plain = word[0].lower().strip("*")
        joins_a_name = plain == "and" and re.search(
            r"[a-z] [A-Z]\w+ and [A-Z]", before[: word.end() + 2][-40:]
        )
        is_function = plain in FUNCTION_WORDS - QUALIFIERS or (plain.endswith("ly") and not is_neutral(plain))
        if (is_function and not joins_a_name) or re.search(r"[,;:$%|]|--|[.)]$(?<!\.s\.)", plain):
            break
        start = word.start()
    return before[start:]


def name_in(words: str) -> str:
    """Returns the words that could name a part of the business: those that are no qualifier or period."""
    kept = [
        word
        for word in words.replace("*", "").split()
        if word == "U.S." or not all(map(is_neutral, words_of(word))) or word == "&"
    ]
    while kept and kept[0].lower() in FUNCTION_WORDS | LINKING:
        del kept[0]
    while kept and kept[-1].lower() in FUNCTION_WORDS | LINKING:
        del kept[-1]
    name = " ".join([*kept, *re.findall(r"(?i)net new", words)]).strip(" ,.")
    return name.removesuffix(" segment")[:60]


def says_whole(words: str) -> bool:
    return bool(_WHOLE.search(words))


def segment_before(opening: str) -> str:
    """Returns the part of the business that a sentence's opening sets it in: "In Cloud, we expect"."""
    placed = [match[1] for match in (*_PLACED.finditer(opening), _OPENS.match(opening)) if match]
    if (subject := _ANOTHER_SUBJECT.match(opening)) and re.search(
        r"\b(?:with|as|and|its)\b", opening[subject.end() :]
    ):
        placed.append(subject[1])
    return next((name for name in map(name_in, placed) if name and not _NOT_A_PART.search(name)), "")


def turns_to_a_segment(sentence: str) -> bool:
    """Whether the sentence opens as "Moving to Markets," or "In Cloud," does."""
    opening = _OPENS.match(sentence)
    return bool(opening and segment_before(opening[0]))


def segments_named(sentence: str) -> dict[str, str]:
    """Returns, by the family of each measure, the name that may make it a segment's."""
    before = {family(each.measure.key): sentence[: each.start] for each in reversed(mentions(sentence))}
    named = {measure: name_in(modifiers(words)) or segment_before(words) for measure, words in before.items()}
    return {measure: name for measure, name in named.items() if name}


def segment_after(rest: str) -> str:
    """Returns the part of the business named just after an amount: "$90 million in Europe"."""
    rest = re.sub(r"^(?: (?:year[- ]over[- ]year|in revenues?|sales|growth))+", "", rest)
    match = _PLACED.match(rest, 1)
    return name_in(match[1]) if match and not _NOT_A_PART.search(match[1]) else ""
