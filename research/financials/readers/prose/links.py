"""The words between a measure and its amount, and what they say about the two."""

import re

from research.financials.figure import Basis
from research.financials.readers.prose import scope
from research.text.amounts import Amount, Unit


def _words(pattern: str) -> re.Pattern[str]:
    return re.compile(rf"\b(?:{pattern})\b", re.I)


_UP = (
    r"up|upwards?|grow|grows|grew|grown|growing|growth|increas\w+|ris(?:e|es|ing)|rose|improv\w+|"
    r"expan[ds]\w*|higher|jump\w+|climb\w*"
)
_DOWN = (
    r"down|downwards?|declin\w+|decreas\w+|fall|falls|falling|fell|drop\w*|contract(?:s|ed|ing|ion)?|lower|"
    r"reduc\w+"
)
_HEDGE = r"about|around|approximately|roughly|nearly|almost|just|only|slightly|over|more than|some"

MOVE = _words(f"{_UP}|{_DOWN}")
LOSS = re.compile(r"(?<!\()\b(?:loss|negative)\b(?!\))", re.I)
PAST = _words(
    r"was|were|came|landed|totall?ed|reached|grew|rose|fell|declined|(?:in|de)creased|delivered|drove|had"
)
SEQUENTIAL = re.compile(
    r"sequential|quarter[- ]o|linked|pre-|(?:two|three|[23])[- ]year|(?:from|over|versus) (?:the )?(?:last|"
    r"prior|previous) quarter",
    re.I,
)
SET_ASIDE = re.compile(
    r"\?|\b(?:would have|had (?:expected|guided)|(?:previously|originally) (?:expected|guided|"
    r"stated expectation)|if we|withdr[ae]w\w*|"
    r"discontinues|suspend\w* .{0,40}guidance)|(?:not|n['’]t|no longer) (?:expect|anticipate)|"
    r"\b(?:analysts|consensus|street) (?:\w+ )?(?:expect|estimate|forecast)s? (?!of)|"
    r"^\W*(?:last (?:quarter|year)|a year ago)",
    re.I,
)
DETACHES = _words(
    r"impact\w*|headwinds?|tailwinds?|benefit\w*|contribut\w+|add(?:s|ed|ing)?|additional|incremental|effect|"
    r"accreti\w+|diluti(?:on|ve)|savings|includ(?:es|ed|ing)|exclud(?:es|ed)|"
    r"offset|industry|"
    r"compared|versus|vs|than|cost us|accounted|represent\w*|of which|lost|reduced|shift\w*|acquisitions?"
)
LEADS_TO_ITS_MEASURE = re.compile(
    rf" (?:(?:year[- ]over[- ]year )?(?:{_UP}|{_DOWN}) (?=in|of))?(?:(?:in|of) )?(?:our )?"
    r"(?:(?!(?:and|or|with|on|to|for|from|in|of|as|while|but|the|a|an|per|at|by|versus|"
    r"compared)\b)[\w-]+ ){0,3}",
    re.I,
)
CONTINUES = re.compile(
    r"(?:\W|\b(?:year[- ]+(?:over|on)[- ]+year|or|to|an?|of|by|and|was|were|which|is|representing|reaching|"
    r"record|amounted|totall?ed|reached|(?:from|over|versus) (?:a year ago|last year|the prior year)|"
    r"compared (?:to|with) the (?:same|year[- ]earlier) (?:period|quarter)(?: last year)?(?= and)|"
    r"(?:in|for) the (?:\w+ )?(?:quarter|year)|in (?:fiscal )?20\d\d|(?:on|in) an? [\w -]{4,20} basis|"
    r"(?:in )?constant currency|"
    rf"(?:non-)?GAAP|(?:as )?adjusted|as reported|{_HEDGE}|{_UP}|{_DOWN}|loss)\b)*",
    re.I,
)
PREVIOUS = _words(
    r"previous(?:ly)?(?! year| quarter)|(?:prior|earlier|original) (?:\w+ )?(?:guidance|outlook|range|"
    r"estimate|forecast|expectation)s?"
)
BOTH_BASES = re.compile(r"\b(GAAP) (?:[a-z]+ ){0,3}and (non-GAAP|adjusted) (?:diluted )?$", re.I)
BASIS_AFTER = re.compile(
    r",? (?:on an? [\w -]{4,24} basis|as adjusted|in constant currency|"
    r"(?:excluding|before) (?:[\w-]+ ){0,2}(?:items|charges))",
    re.I,
)
BASIS_OPENING = re.compile(
    r"\bon an? [\w-]+ basis|^\W*(?:after )?(?:excluding|adjusting for|adjusted for)\b", re.I
)
SUPERSEDED = _words(r"prior|previous|original")
LAST_YEAR = re.compile(
    r" (?:(?:in|for) the (?:year[- ]ago|prior|same|previous)|a year (?:ago|earlier)|last (?:year|quarter))"
)
FOOTNOTE = re.compile(r"(?<=[a-zA-Z]{3})(?:\d(?:,\d)*(?=\s)|\(\d\))|\*|®|™")
OF_SOMETHING_ELSE = re.compile(
    r" (?:of (?:\w+ ){0,2}(?:sales|revenues?|levels?|assets|loans)|per (?!(?:diluted |common )?share|year|"
    r"quarter)|"
    r"(?:higher|lower|better|above|below|ahead)\b(?! year)|(?:\w+ )?(?:headwind|tailwind|impact|benefit))"
)

_FORWARD = re.compile(
    r"\b(?:expects?|expecting|anticipates?|anticipating|forecast(?:s|ing)?|(?:company|management|now|still|"
    r"it) projects|projecting|"
    r"(?:we|company)(?: \w+)? (?:project|estimates?|plans?|see|sees|target|believe .{0,60} will)|estimating|"
    r"planning|"
    r"(?:is|are|be) (?:\w+ )?(?:projected|estimated(?! to have)|forecasted|planned|anticipated)|"
    r"expected(?= to| in| at)|"
    r"to (?:\w+ly )?estimate|(?<!I )should|(?<!I )will|guiding|targeting|on (?:track|pace)|"
    r"(?P<noun>guidance|outlook|"
    r"expectations? (?:is|for|of)))\b",
    re.I,
)
_LOOKS_BACK = re.compile(
    r"\b(?:above|below|than|versus|exceed\w*|beat\w*|ahead of|short of|in line with|within|end of|"
    r"midpoint of|"
    r"compared (?:to|with)|consistent with|met|against)\b(?: [\w'’-]+){0,4} $",
    re.I,
)
_AN_OBJECT = re.compile(
    r"\b(?:compare[sd] (?:to|with)|versus|vs\.?|against|than|(?:costs?|percent(?:age)?|share|portion|%) of|"
    r"(?:impact|effect|headwind|tailwind|benefit|pressure|drag|contribution)s? (?:on|to|in)|"
    r"(?:reduc|impact|lower|benefit|increas)(?:ed|ted)|(?:accretive|dilutive) to|(?!result)\w+ed (?:in|as)|"
    r"(?:increase|decrease|reduction|decline|change) in)(?: (?:our|its|the|an?))? $",
    re.I,
)
_ASIDE = re.compile(
    r"\([^)]*\)|, (?:which|excluding|including|as|adjusted)\b[^,]*,|"
    r"\b(?:attributable|available|allocat\w+|applicable) to (?:[\w.'’&-]+,? ){1,6}?(?=of |was|were|is|for|"
    r"in|tot|rose|grew|de|$)|"
    r"\b(?:excluding|before) (?:[\w-]+ ){1,4}?(?=of |was|were|is|are|for|in|to|will)|"
    r"\bon an? [\w ,-]{3,30} basis|\bfrom continuing operations|(?:compared (?:to|with)|versus|"
    r"over) [\w '’-]{4,30}?(?= of | by |,)",
    re.I,
)
_NOT_GAAP = re.compile(
    r"non[- ]GAAP|adjust(?:ed|ing)|\badj\b|\bcore\b|normalized|underlying|operational|constant[- ]currency|"
    r"excluding|before (?:[\w-]+ ){0,2}(?:items|charges)|operating (?:results|EPS|earnings per)",
    re.I,
)


def forward_cue(sentence: str) -> int | None:
    """Returns where the sentence starts to look ahead. "Above our guidance" looks back."""
    cues = (
        cue for cue in _FORWARD.finditer(sentence) if not (cue["noun"] and _compares(sentence[: cue.start()]))
    )
    return next((cue.start() for cue in cues), None)


def _compares(before: str) -> bool:
    return bool(_LOOKS_BACK.search(before)) and not re.search(r"\b(?:rais|increas|lower|narrow)ing\b", before)


def makes_it_an_object(opening: str) -> bool:
    """Whether the words before a measure make it a comparison or a thing acted on: "an impact on our"."""
    return bool(_AN_OBJECT.search(opening[-60:])) and not re.search(
        r"(?i)\b(?:we|company|has|have) \w+ed (?:\w+ )?$", opening
    )


def segment_in_link(link: str) -> str | None:
    """Returns the segment that the link names ("from services of"), or "". None if it is no link at all."""
    plain = _ASIDE.sub(" ", link)
    if len(link) > 170 or re.search(r";|\bof (?:our|its|the) (?:\w+ )?$", link):
        return None
    placed = re.match(
        r"(?:[\w '’-]*? )??(?:from|in|for|at|within) ((?:[\w&'’.-]+,? ){1,7}?)"
        r"(?=(?:of|was|were|is|are|to)\b|\w+ed\b|grew|rose|fell)",
        plain,
    )
    segment = scope.name_in(placed[1]) if placed else ""
    known = scope.words_of(segment)
    words = scope.words_of(plain)
    strangers = [
        word
        for last, word in zip(["", *words], words, strict=False)
        if not (
            word in known or word.lower() in scope.LINKING or scope.is_neutral(word) or MOVE.fullmatch(word)
        )
        and not (word.endswith("ly") or last in ("a", "an"))
    ]
    return None if strangers or DETACHES.search(plain.replace("more than", "")) else segment


def restates(between: str, name: str) -> bool:
    """Whether a measure's name only repeats the one before it, given the words between the two."""
    is_an_abbreviation = re.fullmatch(r",? (?:\(\W?|or )", between)
    return bool(
        is_an_abbreviation
        or (name.lower().endswith("loss") and re.fullmatch(r"[^$%,]{0,45} an? (?:\w+ )?", between))
    )


def ends_in_a_change(link: str) -> bool:
    """Whether the amount after `link` is a change, as after "grew", and no level, as after "grew to"."""
    moves = list(MOVE.finditer(link))
    since = link[moves[-1].end() :] if moves else ""
    arrives = re.search(r"\bto\b(?! be\b)", since) and moves[-1][0].lower() != "growth"
    return bool(moves and not arrives) or bool(re.search(rf"\bby (?:(?:{_HEDGE}) )?$", link))


def is_passed_over(link: str, amount: Amount, rest: str) -> bool:
    """Whether the amount is a step on the way to the figure: "from $5", or "rose $2 million"."""
    is_a_start = re.search(rf"\bfrom (?:(?:{_HEDGE}) )?$", link)
    is_a_sum = amount.unit != Unit.PERCENT
    says_change = re.match(
        r" (?:increase|decrease|decline|reduction|improvement|sequentially|or \d+%.* to )", rest
    )
    return bool(is_a_start or (is_a_sum and (ends_in_a_change(link) or says_change)))


def is_a_fall(link: str, modifiers: str, rest: str) -> bool:
    moves = MOVE.findall(link) if ends_in_a_change(link) else re.findall(r"^ (\w+)", rest)
    return "negative" in modifiers.lower() or any(re.fullmatch(_DOWN, move, re.I) for move in moves[-1:])


def says_adjusted(words: str) -> bool:
    return bool(_NOT_GAAP.search(words))


def says_gaap(words: str) -> bool:
    return bool(re.search(r"(?<![Nn]on[- ])(?:GAAP|IFRS)|\breported (?:basis|dil|EPS)", words))


def basis_in(words: str) -> Basis:
    if says_adjusted(words):
        return Basis.ADJUSTED
    return Basis.GAAP if says_gaap(words) else Basis.UNSTATED


def own_tail(rest: str) -> str:
    """Returns the words after an amount that still describe it, such as " for the full year"."""
    return re.split(r"[,;]|\b(?:and|with|while|which|as|due|driven|reflecting|including|or)\b", rest)[0]


def own_opening(opening: str, is_first: bool) -> str:
    """Returns the words before a measure, less those that still describe the amount before."""
    return opening if is_first else opening.removeprefix(own_tail(opening))
