"""Finds the coming dates that a sentence names, moves or calls off. No date is better than a wrong one."""

import re
from collections.abc import Iterator
from datetime import date, timedelta

from research.events.event import DateStatus, Quote, Term
from research.text.dates import named_days

FURTHEST = timedelta(days=3 * 365)
FURTHEST_WITHOUT_A_YEAR = timedelta(days=150)
LONGEST_SENTENCE = 700

_MEETING = (
    r"(?:annual|special|extraordinary|general|(?:share|stock)holders?['’]?) meeting|"
    r"meeting of (?:\w+ )?(?:share|stock)holders"
)
_TO_COME = re.compile(
    r"\b(?:will|scheduled|payable|expects?|expected|plans?|set (?:for|to)|is due|has until|"
    r"postpone[sd]|adjourn(?:s|ed)|extend(?:s|ed)|reschedule[sd])\b",
    re.I,
)
# What stands just before a date that is not the event's.
_A_PERIODS_END = re.compile(r"\bend(?:ed|ing|s)(?: on)?\s*(?:\w+day,? )?$", re.I)
_NOT_ITS_DATE = re.compile(
    r"\b(?:through|dated|since|from|after|due|matur\w+(?: on)?|was (?:\w+ ){1,4})\s*(?:\w+day,? )?$", re.I
)
_WAS_ITS_DATE = re.compile(
    r"\b(?:previously|originally|initially|had been) (?:\w+ ){1,4}(?:\w+day,? )?$", re.I
)
_RECORD = re.compile(r"\b(?:of record|record date)\b(?:(?!payable|paid).){0,70}$", re.I)
_SMALL_PRINT = re.compile(
    r"replay|archived|10b5-1|trading (?:plan|arrangement)|lead plaintiff|"
    # The last day to send in a proposal or a proxy is no meeting, and no deadline of the company's.
    r"^(?=.*\b(?:proposals?|nominations?|nominate|prox(?:y|ies)|regist(?:er|ration)|votes?|voting)\b)"
    r"(?=.*\b(?:deadline|(?:no|not) later than|inclusion|due (?:by|on)|"
    r"must (?:\w+ ){0,2}(?:receiv|submit|deliver|provid|notif|regist|giv)))",
    re.I | re.S,
)
_UNSURE = re.compile(
    r"\b(?:expect\w*|anticipat\w+|tentative\w*|plans?|intends?|estimate\w*|about|around|likely)\b"
)
# Words that show another sort of trial, or of results.
_LOOKALIKES = {
    "trial": re.compile(r"clinical|phase [123I]|patients?|enrol|\bdos(?:e|ing)\b|free trial", re.I),
    "results": re.compile(
        r"^(?!.*\b(?:earnings|(?:financial|operating) results))"
        r"(?:(?!.*\b(?:quarter|Q[1-4]|year|half|annual|fiscal|interim|its results))|"
        r".*\b(?:trial|study|phase|top-?line|tender|offer|vot(?:e|ing)|drill\w*|assay|survey|test)\b)",
        re.I | re.S,
    ),
}
# Each kind's words, which the date must follow. The first kind that fits a date has it.
_CUES = {
    "ex_dividend": r"\bex-dividend\b",
    "results": r"\b(?:will|to) (?:report|announce|release|publish)\b.{0,90}\b(?:results|earnings)\b|"
    r"\bearnings (?:call|release|report)\b.{0,90}\b(?:scheduled|will)\b",
    "vote": rf"\b(?:{_MEETING})\b|"
    r"\b(?:will|to) vote\b|\bmeeting (?:\w+ ){1,3}(?:reconven|now)",
    "announcement": r"\b(?:will|to) (?:report|announce|release|publish)\b.{0,90}"
    r"\b(?:(?:results|data) (?:of|from)|top-?line)\b",
    "trial": r"\b(?:trial|hearing|oral arguments?|sentencing)\b.{0,60}"
    r"\b(?:set|scheduled|rescheduled|begins?|starts?|commences?|will|date)\b|"
    r"\b(?:set|scheduled)\b.{0,40}\b(?:trial|hearing|oral arguments?)\b",
    "decision": r"\bPDUFA\b|\btarget action date\b|\badvisory committee\b|"
    r"\b(?:decision|ruling) (?:is )?(?:expected|due)\b",
    "investor_day": r"\b(?:investor|analyst|capital markets) day\b",
    "closing": r"\b(?:merger|acquisition|transaction|sale|spin-?off|separation|split)\b.{0,90}"
    r"\b(?:will|expected to) (?:close|be completed?|(?:be|become) effective|take effect|occur)\b",
    "deadline": r"\bdeadline\b|\b(?:has|have) until\b|\b(?:outside|termination) date\b|"
    r"\b(?:offer|forbearance|waiver|bargaining agreement|labor (?:contract|agreement))\b.{0,60}\bexpires?\b",
}
_PATTERNS = {kind: re.compile(cue, re.I) for kind, cue in _CUES.items()}


# A proxy is full of "to adjourn" and "any postponement of", so only what is done or decided counts.
_DECIDED = r"(?:will|(?:decided|determined|elected|agreed|intends?|decision) to|announce[sd](?: the)?)"
CHANGE = re.compile(
    rf"\b(?:(?P<cancelled>cancel+(?:s|ed)|{_DECIDED} cancel(?:lation of)?|vacated|call(?:s|ed) off|"
    r"not be held(?! (?:physically|in|at)\b))|"
    r"postpone[sd]|adjourn(?:s|ed)|reschedule[sd]|delay(?:s|ed)|(?<=is )(?:postponing|rescheduling)|"
    rf"{_DECIDED} (?:postpone|adjourn|reschedule|delay)(?:ment of)?|"
    rf"(?P<needs_a_day>move[sd]|changed|pushed back|continued|exten(?:ds|ded)|"
    rf"{_DECIDED} exten(?:d|sion of)))\b",
    re.I,
)
_OCCASIONS = {
    "vote": _MEETING,
    "results": r"earnings (?:call|release|report)|"
    r"(?:financial|quarter(?:ly)?|year|20\d\d) (?:results|earnings)",
    "trial": r"trial|hearing|oral arguments?|sentencing",
    "decision": r"PDUFA|target action date|advisory committee",
    "investor_day": r"(?:investor|analyst|capital markets) day",
    "deadline": r"(?:tender|exchange|the|its) offer|expiration (?:date|time)|(?:outside|termination) date",
}
_OCCASION = re.compile("|".join(rf"\b(?P<{name}>{words})\b" for name, words in _OCCASIONS.items()), re.I)
# Every proxy and offer says what may yet be adjourned or extended. "May" is a month, so case counts.
_ONLY_POSSIBLE = re.compile(
    r"\b(?:[Ii]f|[Uu]nless|shall|[Ii]n the event)\b|\b(?:may|might|could|any|not)\b[^,;]{0,50}$|\bor $"
)
_WITHIN_AN_OBJECT = re.compile(r"(?:(?!\b(?:to|until|at|if|by|in)\b)[^,;]){0,70}")
_PASSIVE = re.compile(r"\b(?:been|was|is|be|being|will)\s+(?:\w+\s+){0,3}$")
_OTHER_THINGS = re.compile(r"\b(?:shares?|options?|awards?|warrants?|units?|notes|votes)\b", re.I)
_JUST_BEFORE_THE_NEW = re.compile(
    r"(?:\b(?:to|until)|^ for)\s+"
    r"(?:(?:\d[\d:]*\s*[ap]\.?m|midnight|noon|one minute).{0,70}\s)?(?:\w+day,? )?$"
)
_NEW = re.compile(r"\b(?:now|new|instead|reconven\w+|resume|will (?:be held|take place|expire))\b")
_OLD = re.compile(r"\b(?:from|previously|originally|initially|had been|was)\b")


def date_terms(sentence: Quote, published: date) -> list[Term]:
    """Returns the first date after `published` of each kind, and any that the sentence calls off."""
    words = sentence.words
    if len(words) > LONGEST_SENTENCE or _SMALL_PRINT.search(words):
        return []
    days = sorted(_coming_days(words, published))
    for verb in CHANGE.finditer(words):
        name = _what_changed(words, verb)
        if (
            name
            and not _is_a_lookalike(name, words)
            and (changed := _changed_terms(sentence, name, verb, days))
        ):
            return changed
    found: dict[str, Term] = {}
    for offset, day in days:
        if name := _name_of(words, offset):
            found.setdefault(name, _term(name, sentence, offset, day))
    earlier = next((day for offset, day in days if _WAS_ITS_DATE.search(words[:offset])), None)
    if earlier and len(found) == 1:
        (new,) = found.values()
        return [Term(new.name, sentence, day=earlier, status=DateStatus.POSTPONED), new]
    return list(found.values())


def _name_of(words: str, offset: int) -> str:
    """Returns what the date at this offset is the date of, or nothing."""
    before = words[:offset]
    if _RECORD.search(before):
        return "dividend_record" if "dividend" in words.lower() else ""
    if any(words_before.search(before) for words_before in (_A_PERIODS_END, _NOT_ITS_DATE, _WAS_ITS_DATE)):
        return ""
    names = (name for name, cue in _PATTERNS.items() if cue.search(before))
    return next((name for name in names if not _is_a_lookalike(name, words)), "")


def _is_a_lookalike(name: str, words: str) -> bool:
    return name in _LOOKALIKES and bool(_LOOKALIKES[name].search(words))


def _term(name: str, sentence: Quote, offset: int, day: date) -> Term:
    is_unsure = _UNSURE.search(sentence.words, 0, offset)
    return Term(name, sentence, day=day, status=DateStatus.EXPECTED if is_unsure else DateStatus.SET)


def _what_changed(words: str, verb: re.Match[str]) -> str:
    """Returns the kind of date that the verb acts on: "moved its meeting", "the meeting was moved"."""
    before = words[: verb.start()]
    if _ONLY_POSSIBLE.search(before):
        return ""
    acted_on = _OCCASION.search(words, verb.end())
    if acted_on and _WITHIN_AN_OBJECT.fullmatch(words, verb.end(), acted_on.start()):
        return str(acted_on.lastgroup)
    subject = _OCCASION.search(before)
    if subject and _PASSIVE.search(before) and not _OTHER_THINGS.search(before, subject.end()):
        return str(subject.lastgroup)
    return ""


def _changed_terms(
    sentence: Quote, name: str, verb: re.Match[str], days: list[tuple[int, date]]
) -> list[Term]:
    words, old, new = sentence.words, None, []
    since = verb.end()
    for offset, day in days:
        if _RECORD.search(words[:offset]) or _A_PERIODS_END.search(words[:offset]):
            continue
        between = words[since:offset]
        if _JUST_BEFORE_THE_NEW.search(between) or (_NEW.search(between) and not _OLD.search(between[-40:])):
            new.append(_term(name, sentence, offset, day))
        else:
            old = old or day
        since = max(since, offset)
    if verb["needs_a_day"] and not new:  # A meeting may be moved online.
        return []
    status = DateStatus.CANCELLED if verb["cancelled"] else DateStatus.POSTPONED
    return [Term(name, sentence, day=old, status=status), *new[:1]]


def _coming_days(sentence: str, published: date) -> Iterator[tuple[int, date]]:
    for named in named_days(sentence):
        if named.year:
            years, furthest = [named.year], FURTHEST
        elif _TO_COME.search(sentence):
            years, furthest = [published.year, published.year + 1], FURTHEST_WITHOUT_A_YEAR
        else:
            continue
        for day in filter(None, map(named.in_year, years)):
            if published < day <= published + furthest:
                yield named.start, day
