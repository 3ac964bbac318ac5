"""Keeps of a model's proposed event only what the document's own words bear out."""

import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from datetime import date, timedelta

from research.events.event import DateStatus, Event, Quote, Side, Stage, Term
from research.events.kinds import DATES, KINDS, OUTCOMES, PAYMENT, TERMS, TermType, pattern
from research.events.notes import OFFERED, DateNote, EventNote, TermNote
from research.text.amounts import AT_LEAST, AT_MOST, Amount, Unit
from research.text.currencies import currency_of
from research.text.dates import NamedDay, named_days
from research.text.numbers import NUMBER, Kind, Number, number_of
from research.text.quotes import after_dateline, find_quote, find_words
from research.text.ranges import amounts_in

LONGEST_NAME, LONGEST_PHRASE, LONGEST_SUMMARY = 90, 160, 400
NEAR = 70
"""How many characters on each side of a value may say what it is."""
FURTHEST_WITHOUT_A_YEAR = timedelta(days=300)

_DENIED = re.compile(r"\b(?:not|no|never|without|fail\w*|unable|den\w+|\w+n['’]t)\b(?:\W+\w+){0,4}\W*$", re.I)
_A_PLACEHOLDER = re.compile(
    r"(?:the )?(?:parent|purchaser|buyer|seller|company|(?:merger )?sub|investors?)", re.I
)
_PAR_BEFORE = re.compile(r"\b(?:par|nominal) value(?: of| per share)?,? ?$", re.I)
_PAR_AFTER = re.compile(r"(?: per share)? (?:par|nominal) value", re.I)
_UP_TO = re.compile(r"(?:up to|maximum of|not to exceed)(?: an aggregate of| approximately| about)? $", re.I)
_AT_LEAST = re.compile(r"(?:at least|more than|in excess of|over|minimum of)(?: approximately)? $", re.I)
_YEARLY_BEFORE = re.compile(r"\b(?:annual\w*|yearly)\b[^\d,;]*$", re.I)
_YEARLY_AFTER = re.compile(
    r"(?: (?:per|a) (?:\w+ )?share)? (?:annual|(?:per|a) (?:year|annum)|on an annual)", re.I
)
_STANDS_IN = re.compile(r"\b(?:interim|acting)\b", re.I)
_A_CHOICE = re.compile(r"\belect(?:s|ion)?\b|\beither\b", re.I)
_A_PERIOD = re.compile(r"\b(?:20\d\d|quarter|half|year|Q[1-4])\b", re.I)
_UNSURE = re.compile(r"\b(?:expect|anticipat|target(?:s|ed|ing)\b|aim|on or about|tentative)", re.I)
_NO_LONGER = re.compile(
    r"\b(?:(?:originally|previously|initially|had been)(?: \w+){1,4}|from) (?:\w+day, )?$", re.I
)
_CALLED_OFF = {
    DateStatus.POSTPONED: re.compile(r"postpon|adjourn|reschedul|delay|extend|extension|defer|\bmoved", re.I),
    DateStatus.CANCELLED: re.compile(r"cancel|withdr[ae]w|vacat|called off|not be held|no longer", re.I),
}
_PER_ADS = re.compile(
    r"(?: [a-z]+,?){0,6}? \(?(?:per|for each|an) (?:ADS|ADR|American [Dd]epositary)|"
    r"\W{1,3}(?:ADS|American Dep)"
)
_IN_ADSS = re.compile(r"\bAD[SR]s?\b|American depositary", re.I)
_BOUGHT = ("takeover", "tender_offer")


@dataclass(frozen=True)
class Excerpt:
    """What the model was shown: a part of one document, read for one company."""

    text: str
    start: int
    end: int
    currency: str
    day: date | None
    is_the_company: Callable[[str], bool]

    def quote(self, words: str) -> Quote | None:
        span = find_quote(self.text, words, self.start, self.end)
        if not span:
            return None
        start, end = after_dateline(self.text, *span), span[1]
        return Quote(" ".join(self.text[start:end].split()), (start, end))


def verified(note: EventNote, excerpt: Excerpt) -> Event | None:
    """Returns the event with the terms that their quotes bear out, or None if its own quote is not there."""
    quote = excerpt.quote(note.quote)
    if not quote or note.kind not in OFFERED:
        return None
    kind, side = note.kind, note.side
    if kind in _BOUGHT:
        kind, side = ("acquisition", side) if side == Side.BUYER else (kind, Side.TARGET)
    values = [_term(each, excerpt) for each in note.terms if each.name in KINDS[kind].terms]
    dates = [_date(each, excerpt) for each in note.dates if each.name in DATES]
    terms = _consistent(kind, [term for term in values if term])
    if kind in _BOUGHT and _lacks_a_part(terms, note, quote):
        terms = [term for term in terms if term.name not in PAYMENT]
    first_dates: dict[tuple[str, bool], Term] = {}  # A second of one name is another matter's.
    for day in filter(None, dates):
        first_dates.setdefault((day.name, day.status in _CALLED_OFF), day)
    return Event(
        kind,
        note.stage,
        side,
        (quote,),
        (*terms, *first_dates.values()),
        summary=" ".join(note.text.split())[:LONGEST_SUMMARY],
        is_news=note.new,
        is_stated=_is_borne_out(kind, note.stage, [quote, *(term.quote for term in terms)]),
        direction=note.direction,
    )


def _lacks_a_part(terms: list[Term], note: EventNote, announcement: Quote) -> bool:
    """Whether a share is paid for in cash and shares, and only one of the two is known."""
    paid = [term for term in terms if term.name in PAYMENT]
    if len(paid) != 1:
        return False
    other = pattern("{in_shares}" if paid[0].name == "cash" else "{in_cash}")
    was_proposed = set(PAYMENT) <= {each.name for each in note.terms if re.search("[1-9]", each.value)}
    return was_proposed or any(other.search(quote.words) for quote in (announcement, paid[0].quote))


def _is_borne_out(key: str, stage: Stage, quotes: list[Quote]) -> bool:
    """Whether the quotes have the words of this kind, and of this stage if our sentence would name it."""
    kind = KINDS[key]
    cues = [kind.cue, OUTCOMES[stage] if kind.has_stages and stage in kind.says else ""]
    return all(any(_asserts(cue, quote.words) for quote in quotes) for cue in cues if cue)


def _asserts(cue: str, words: str) -> bool:
    found = re.finditer(rf"\b(?:{cue})", words, re.I)
    return any(not _DENIED.search(words[: each.start()]) for each in found)


def _term(note: TermNote, excerpt: Excerpt) -> Term | None:
    quote, kind = excerpt.quote(note.quote), TERMS[note.name]
    if not quote:
        return None
    if kind.type in (TermType.NAME, TermType.WORDS):
        words = _words(note, quote.words, excerpt)
        return Term(note.name, quote, words=words) if words else None
    amount = next(_amounts(note, quote.words, excerpt.currency), None)
    if not amount or _is_of_another_share(amount, quote, excerpt):
        return None
    return Term(note.name, quote, amount)


def _is_of_another_share(amount: Amount, quote: Quote, excerpt: Excerpt) -> bool:
    """Whether it is for an ordinary share, where the listed one is an ADS with a figure of its own."""
    if amount.unit not in (Unit.PER_SHARE, Unit.COUNT) or not _IN_ADSS.search(excerpt.text):
        return False
    words = quote.words if amount.unit == Unit.COUNT else excerpt.text[excerpt.start : excerpt.end]
    kind = Kind.PLAIN if amount.unit == Unit.COUNT else Kind.MONEY
    of_an_ads = {
        abs(number.value)
        for number in map(number_of, NUMBER.finditer(words))
        if number.kind == kind and _PER_ADS.match(words, number.end)
    }
    return bool(of_an_ads) and amount.low not in of_an_ads


def _words(note: TermNote, quoted: str, excerpt: Excerpt) -> str:
    """Returns the value in the document's spelling, unless it was cut out of a denial or names nobody."""
    if note.name == "ticker":
        ticker = note.value.rpartition(":")[2].strip(" $)").upper()
        return ticker if ticker and re.search(rf"\b{re.escape(ticker)}\b", quoted) else ""
    span = find_words(quoted, note.value)
    if not span or not re.match(r"\W?\w", note.value.strip()):
        return ""
    words = quoted[slice(*span)]
    if TERMS[note.name].type == TermType.WORDS:
        return "" if len(words) > LONGEST_PHRASE or _DENIED.search(quoted[: span[0]]) else words
    is_nobody = _A_PLACEHOLDER.fullmatch(words) or (note.name == "party" and excerpt.is_the_company(words))
    if note.name == "successor" and _STANDS_IN.search(quoted):
        return ""
    if note.value.rstrip().endswith(".") and quoted.startswith(".", span[1]):
        words += "."
    return "" if is_nobody or len(words) > LONGEST_NAME else words


def _amounts(note: TermNote, quoted: str, currency: str) -> Iterator[Amount]:
    """Yields the value at each place where the quote has it as what the term's name says."""
    kind = TERMS[note.name]
    said = [number_of(match) for match in NUMBER.finditer(note.value)]
    ranges = [phrase for phrase in amounts_in(quoted, currency=currency) if phrase.amount.is_range]
    for number in map(number_of, NUMBER.finditer(quoted)):
        unit = _unit(number, kind.type)
        before, after = quoted[: number.start], quoted[number.end :]
        near = quoted[max(0, number.start - NEAR) : number.end + NEAR]
        if not unit or _PAR_BEFORE.search(before) or _PAR_AFTER.match(after):
            continue
        if not (any(_is_the_same(number, each) for each in said) and re.search(kind.cue, near, re.I)):
            continue
        if note.name == "new_rate" and before.endswith("from "):
            continue
        whole = next((each.amount for each in ranges if each.start <= number.end <= each.end), None)
        if whole and whole.unit == unit:
            yield whole  # One end of a range is not the amount.
        elif len(said) == 1 or not any(each.kind == said[0].kind for each in said[1:]):
            amount = Amount.of(abs(number.value), unit, currency_of(number.mark, currency))
            bound = AT_MOST if _UP_TO.search(before) else AT_LEAST if _AT_LEAST.search(before) else ""
            yield replace(amount, worded=bound)


def _is_the_same(written: Number, said: Number) -> bool:
    return abs(written.value) == abs(said.value) and written.is_percent == said.is_percent


def _unit(number: Number, wanted: TermType) -> Unit | None:
    """Returns the unit if a number written like this can be a term of this type."""
    is_large = number.power > 0 or abs(number.value) >= 10_000
    fits = {
        TermType.MONEY: number.kind == Kind.MONEY and is_large,
        TermType.PER_SHARE: number.kind == Kind.MONEY and not is_large,
        TermType.PERCENT: number.kind == Kind.PERCENT and abs(number.value) <= 100,
        TermType.RATIO: number.kind == Kind.PLAIN and not is_large,
        TermType.COUNT: number.kind == Kind.PLAIN and number.value == int(number.value),
    }
    return Unit(wanted.value) if fits[wanted] else None


def _consistent(kind: str, proposed: list[Term]) -> list[Term]:
    """Leaves out terms that each stand in their quotes, but cannot all be right."""
    terms: dict[str, Term] = {}
    doubtful = set()
    for term in proposed:
        first = terms.setdefault(term.name, term)
        if first.amount != term.amount:  # Two prices, as for two classes of share.
            doubtful.add(term.name)
    paid_in = [terms[name] for name in PAYMENT if name in terms]
    if any(_A_CHOICE.search(term.quote.words) for term in paid_in):
        doubtful |= set(PAYMENT)  # One or the other, which our sentence would add up.
    rates = [terms[name] for name in ("new_rate", "old_rate") if name in terms]
    if yearly := [term.name for term in rates if _is_yearly(term)]:
        doubtful |= {"frequency", *(yearly if len(yearly) < len(rates) else ())}
    if len(rates) == 2 and rates[0].amount and rates[1].amount and not doubtful & {"new_rate", "old_rate"}:
        change = rates[0].amount.middle - rates[1].amount.middle
        if change * KINDS[kind].direction <= 0:
            doubtful |= {"new_rate", "old_rate"}
    if "person" in terms and "successor" in terms and terms["person"].words == terms["successor"].words:
        doubtful |= {"person", "successor"}
    return [term for name, term in terms.items() if name not in doubtful]


def _is_yearly(rate: Term) -> bool:
    quoted = rate.quote.words
    return any(
        _YEARLY_BEFORE.search(quoted[: number.start]) or _YEARLY_AFTER.match(quoted, number.end)
        for number in map(number_of, NUMBER.finditer(quoted))
        if rate.amount and number.value == rate.amount.low
    )


def _date(note: DateNote, excerpt: Excerpt) -> Term | None:
    quote, kind = excerpt.quote(note.quote), TERMS[note.name]
    if not quote or not re.search(kind.cue, quote.words, re.I):
        return None
    called_off = _CALLED_OFF.get(note.status)
    if called_off and not called_off.search(excerpt.text, excerpt.start, excerpt.end):
        return None
    is_unsure = note.status == DateStatus.SET and _UNSURE.search(quote.words)
    term = Term(note.name, quote, status=DateStatus.EXPECTED if is_unsure else note.status)
    if said := next(named_days(note.value), None):
        for named in named_days(quote.words):
            day = _day(named, excerpt.day)
            is_it = (
                day and (named.month, named.day) == (said.month, said.day) and said.year in (None, day.year)
            )
            if is_it and (called_off or not _NO_LONGER.search(quote.words[: named.start])):
                return replace(term, day=day)
        return None
    if called_off:
        return term if called_off.search(quote.words) else None
    span = find_words(quote.words, note.value) if _A_PERIOD.search(note.value) else None
    return span and replace(term, words=quote.words[slice(*span)], status=DateStatus.EXPECTED)


def _day(named: NamedDay, published: date | None) -> date | None:
    """A day with no year is the next such day, if that is near."""
    if named.year or not published:
        return named.in_year(named.year) if named.year else None
    days = filter(None, map(named.in_year, (published.year, published.year + 1)))
    return next((day for day in days if timedelta(0) <= day - published <= FURTHEST_WITHOUT_A_YEAR), None)
