"""Guesses a document's events from its items, headline and lead sentence, and picks the words to quote."""

import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import islice, takewhile

from research.documents.announcements import headline_of, reports_results
from research.documents.mentions import short_name
from research.documents.parsers.release import is_marked_as_one
from research.documents.sections import Paragraph, paragraphs
from research.documents.subjects import Subject
from research.events.event import Event, Quote, Side, Stage
from research.events.kinds import FORMS, GUESSES, KINDS, NEVER, PERIODIC_REPORTS, RESULTS_ITEM, Guess, pattern
from research.models import Document
from research.parsed import CELL
from research.text.quotes import after_dateline
from research.text.ranges import has_amount
from research.text.sentences import sentences

VERSION = 2
"""A higher one has the past year's documents read again."""
OPENING_LINES, OPENING_SENTENCES, LONGEST_SENTENCE = 60, 14, 1500
BURIED_WITHIN = 7
"""Sentences. Further down are a company's history and its risks."""
COVER = 4000
PROSPECTUS = "424B"
OFFICERS_ITEM = "5.02"
_NOT_EVENTS = (RESULTS_ITEM, "3.01", "5.07", "9.01")

_ITEM = re.compile(r"Item\s*(\d\.\d\d)\b(?!,| of\b| and\b| is\b)", re.I)
_AFTER_A_TITLE = re.compile(r"\b(?:On|Effective|As previously) (?=[A-Za-z]+\.? \d|[a-z])|(?<=[a-z]\. )[A-Z]")
_A_PROXY = re.compile(r"^SCHEDULE 14[AC]\b", re.M | re.I)
_ANNOUNCES = re.compile(
    r"\btoday\b|\bannounce[sd]\b|\bhereby\b|\b(?:business |globe |pr)(?:news)?wire\b", re.I
)
_NO_HEADLINE = re.compile(
    r"EX-99|Exhibit 99|(?:for )?(?:immediate|more|further) |(?:news|press) release|contact", re.I
)
_ABOUT = re.compile(r"\W*About [^.]{2,60}\.?")
_OF_A_COVER = re.compile(r"registrant|form \d|commission|signature|name:|title:", re.I)
_ASIDE = re.compile(r" ?\([^()]{0,200}\)")
_DESCRIPTION = re.compile(
    r"(?<=OURS) ?, (?:an?|the|one of) .{0,400}?(?=\b(?:today|announce[sd]|has|is pleased)\b)"
)
_RECALLED = re.compile(r"\b(?:as )?previously (?:announced|disclosed|reported)\b", re.I)
_DENIED = re.compile(
    r"\b(?:no|not|never|den(?:y|ies|ied))\b"
    r"(?! return| longer| mee?t| achiev| reach| show| demonstrate| be able| already| in compl| to stand|"
    r"(?: to)? (?:make|pay|declare)\b|\. ?\d)",
    re.I,
)
_VAGUE = re.compile(
    r"\b(?:leadership|management|executive|organi[sz]ational) (?:\w+ )?"
    r"(?:transition|change|update|succession)",
    re.I,
)
_AMENDS = {
    Stage.PROPOSED: re.compile(
        r"\b(?:(?:in|de)creas|rais|reduc|lower)\w+ .{0,60}\b(?:price|consideration)|"
        r"\b(?:price|consideration)\b.{0,60}\b(?:is|was|been|being|hereby) "
        r"(?:(?:in|de)creas|rais|reduc|lower)ed",
        re.I,
    ),
    Stage.ENDED: re.compile(r"\b(?:terminated|withdrew|withdrawn) (?:the|its) (?:tender )?offer\b", re.I),
    Stage.DONE: re.compile(r"(?<!be )\baccepted for (?:payment|purchase)\b", re.I),
}
_SUPPOSED = re.compile(r"\b(?:if|(?-i:may)|unless|would|right to|not)\b", re.I)
_POSSIBLE = re.compile(r"\b(?:if|(?-i:may)|might|could|would|unless|whether|risks?|forward.looking)\b", re.I)
_RATE = r"\$(?P<{}>\d*\.\d+)(?: per (?:\w+ )?(?:share|unit))?"
_TWO_DIVIDENDS = (
    re.compile(rf"dividend[^$]{{0,60}} from {_RATE.format('old')} to {_RATE.format('new')}"),
    re.compile(
        rf"dividend[^$]{{0,60}}{_RATE.format('new')},? (?:from|versus|compared (?:with|to)) "
        rf"(?:(?:the|its|a|prior|previous|last|quarter\S*|dividend|rate|of) )*{_RATE.format('old')}"
    ),
)


@dataclass(frozen=True)
class Opening:
    """The start of a release, or of one item of an 8-K."""

    headline: Quote | None
    prose: Sequence[Quote]
    leads: int
    """How many of its first sentences may announce the event."""
    names_officers: bool = False
    """Whoever leaves may be named anywhere in it, after any number of directors."""


def retells_its_history(document: Document) -> bool:
    """Whether it is a proxy, an offer or a prospectus, most of which is the past and what might go wrong."""
    if document.form:
        filed = FORMS.get(document.form.removesuffix("/A"))
        is_listed = filed and not filed.flag and not document.form.startswith("8-K")
        return bool(is_listed and document.needs_reading) or document.form.startswith(PROSPECTUS)
    return bool(_A_PROXY.search(document.text, 0, COVER))


def events_by_rules(subject: Subject) -> list[Event]:
    """Returns at most one event of a kind. None has terms, and none is stated."""
    document = subject.document
    if not _may_announce(subject):
        return []
    if retells_its_history(document):
        return list(_on_the_cover(subject))
    found: dict[str, Event] = {}
    for opening in _openings(document):
        if event := _event(opening, subject):
            found.setdefault(event.kind, event)
    if reports_results(document):
        found = {kind: event for kind, event in found.items() if kind not in ("update", "warning")}
    return list(found.values())


def _may_announce(subject: Subject) -> bool:
    document = subject.document
    if subject.company.is_fund or document.form.removesuffix("/A") in PERIODIC_REPORTS:
        return False
    if document.kind in Document.OWN_KINDS:
        return document.kind != Document.Kind.TRANSCRIPT or not reports_results(document)
    if document.kind == Document.Kind.OTHER:
        return subject.throughout or subject.named_in(0, COVER // 4)
    # The press is read sentence by sentence. Only a copy of a release leads with its news.
    return subject.named_in(0, 1) and is_marked_as_one(document.text[:COVER].splitlines())


def _on_the_cover(subject: Subject) -> Iterator[Event]:
    """A form's name gives its kind, and a prospectus's cover says what is offered."""
    document = subject.document
    prose = list(islice(_sentences(document.text, paragraphs(document)), 3 * OPENING_SENTENCES))
    if document.form.startswith(PROSPECTUS):
        offers = [
            quote for quote in prose if re.search(r"(?i)\b(?:offering|offer and sell|selling)\b", quote.words)
        ]
        cover = " ".join(["Prospectus", document.title, *(quote.words for quote in offers[:1])])
        guesses = (guess for guess in GUESSES if guess.kind in ("convertible", "debt", "routine", "offering"))
        guess = next((guess for guess in guesses if not guess.headline and guess.fits(cover)), None)
        if guess:
            # Its size may stand only in the large type above the first sentence.
            title = [] if _deciding(guess.kind, offers[:1]) else [Quote(document.title)]
            yield _guessed(guess, [*title, *offers[:1]], prose)
        return
    filed = FORMS.get(document.form.removesuffix("/A"))
    if filed and filed.kind != "filing":
        guess = Guess(filed.kind, (), stage=filed.stage, side=Side.TARGET)
        if document.form.endswith("/A") and (change := next(_changes_to_an_offer(guess, prose), None)):
            yield change
        elif deciding := _deciding(guess.kind, prose):
            yield replace(_guessed(guess, [deciding], ()), is_news=not document.form.endswith("/A"))
    elif deciding := _deciding("merger", prose):
        yield Event("merger", Stage.AGREED, quotes=(deciding,), is_news=False)


def _changes_to_an_offer(guess: Guess, prose: Sequence[Quote]) -> Iterator[Event]:
    """Most amendments add an exhibit. One that changes the price or ends the offer is news."""
    for at, quote in enumerate(prose if KINDS[guess.kind].has_stages else ()):
        for stage, words in _AMENDS.items():
            if (found := words.search(quote.words)) and not _SUPPOSED.search(quote.words, 0, found.end()):
                # The old price comes first, so only the next sentences may give the new one.
                following = prose[at + 1 : at + 3] if stage == Stage.PROPOSED else ()
                yield _guessed(replace(guess, stage=stage), [quote], following)


def _openings(document: Document) -> Iterator[Opening]:
    if not (document.items or document.form.startswith("8-K")):
        yield from _of_a_release(document, list(islice(paragraphs(document), OPENING_LINES)), is_whole=True)
        return
    for item, lines in _by_item(document).items():
        if item.startswith("Exhibit 99"):
            if RESULTS_ITEM not in document.items:
                yield from _of_a_release(document, lines[:OPENING_LINES], is_whole=False)
        elif item not in _NOT_EVENTS:
            prose = list(islice(_sentences(document.text, lines), 2 * OPENING_SENTENCES))
            names_officers = item == OFFICERS_ITEM
            yield Opening(None, prose, 0 if names_officers else 2, names_officers)


def _by_item(document: Document) -> dict[str, list[Paragraph]]:
    """Groups an 8-K's lines by item number or exhibit. An item's title may share a line with its text."""
    groups: dict[str, list[Paragraph]] = {}
    name = ""
    for line in paragraphs(document):
        if line.part.label.startswith("Exhibit 99"):
            name = line.part.label
        elif heading := _ITEM.match(document.text, line.start, line.end):
            name = heading[1]
            prose = _AFTER_A_TITLE.search(document.text, heading.end(), line.end)
            line = replace(line, start=prose.start() if prose else line.end)
        if name:
            groups.setdefault(name, []).append(line)
    return groups


def _of_a_release(document: Document, lines: Sequence[Paragraph], *, is_whole: bool) -> Iterator[Opening]:
    text = document.text
    lines = list(takewhile(lambda line: not _ABOUT.fullmatch(text, line.start, line.end), lines))
    prose = list(islice(_sentences(text, lines), OPENING_SENTENCES))
    lead = next((at for at, quote in enumerate(prose[:6]) if _ANNOUNCES.search(quote.words)), None)
    if lead is None and document.kind == Document.Kind.FILING:
        return  # Slides, a contract or a report.
    prose = prose[lead or 0 :]
    above = [line for line in lines if not prose or (prose[0].span and line.end <= prose[0].span[0])]
    headings = [Quote(text[line.start : line.end], (line.start, line.end)) for line in above]
    if document.form.startswith("6-K"):  # Its cover comes first.
        headings = [each for each in headings[-3:] if not _OF_A_COVER.search(each.words)]
    headline = next((each for each in headings if _is_a_headline(each.words)), None)
    if headline and headline.words.isupper():  # A printed headline wraps.
        wrapped = takewhile(lambda each: each.words.isupper(), headings[headings.index(headline) :])
        headline = replace(headline, words=" ".join(each.words for each in wrapped))
    elif is_whole and document.title == headline_of(document):
        headline = next((each for each in headings if each.words == document.title), Quote(document.title))
    # A results release's lead is its figures. What else is grave in it is marked sentence by sentence.
    is_results = is_whole and reports_results(document)
    is_vague = bool(headline and _VAGUE.search(headline.words))
    yield Opening(headline, prose, 0 if is_results else 1, names_officers=is_vague and not is_results)


def _is_a_headline(line: str) -> bool:
    return 3 <= len(line.split()) <= 45 and CELL not in line and not _NO_HEADLINE.match(line)


def _sentences(text: str, lines: Iterable[Paragraph]) -> Iterator[Quote]:
    """Yields the sentences of running prose, without headings, table rows or a dateline."""
    for line in lines:
        for start, end in sentences(text, after_dateline(text, line.start, line.end), line.end):
            words = text[start : min(end, start + LONGEST_SENTENCE)]
            has_a_stop = words.rstrip('"”’) ').endswith((".", ":", ";"))
            is_prose = has_a_stop and sum(map(len, re.findall(r"\b[a-z]+", words))) >= 10
            if is_prose and CELL not in words:
                yield Quote(" ".join(words.split()), (start, end))


def _event(opening: Opening, subject: Subject) -> Event | None:
    """The headline decides. Where it fits no kind, the lead does."""
    name = _name_pattern(subject)
    by_headline = opening.headline and _guess(opening.headline.words, name, is_headline=True)
    by_lead = [
        (guess, quote)
        for at, quote in enumerate(
            opening.prose if opening.names_officers else opening.prose[: opening.leads]
        )
        if (guess := _guess(quote.words, name)) and (at < opening.leads or guess.kind == "departure")
    ]
    guess = by_headline or next((guess for guess, _ in by_lead), None)
    if not guess and opening.headline and _VAGUE.search(opening.headline.words) and not opening.prose:
        guess = Guess("departure", ())
    if (not guess or guess.kind == "update") and (buried := _buried(opening, name)):
        return buried
    if not guess:
        return None
    minor_if = KINDS[guess.kind].minor_if
    is_sized = any(has_amount(quote.words) for quote in (opening.headline, *opening.prose[:2]) if quote)
    if minor_if and not is_sized and any(pattern(minor_if).search(quote.words) for quote in opening.prose):
        guess = Guess("routine", ())
    if guess.kind == "merger":  # A later sentence may say who is bought.
        later = (_guess(quote.words, name) for quote in opening.prose[:6])
        if any(each and each.kind == "takeover" for each in later):
            guess = replace(guess, kind="takeover", side=Side.TARGET)
    same = (quote for each, quote in by_lead if not by_headline or each.kind == guess.kind)
    lead = next(same, opening.prose[0] if opening.prose and opening.leads else None)
    quotes = [quote for quote in (opening.headline, lead) if quote]
    if by_headline and has_amount(quotes[0].words) and guess.kind not in ("takeover", "merger"):
        return _guessed(guess, quotes[:1], ())
    event = _guessed(guess, quotes, opening.prose if opening.leads or opening.names_officers else ())
    is_recalled = not by_headline and lead and _RECALLED.search(lead.words)
    return replace(event, is_news=not is_recalled or guess.stage in (Stage.DONE, Stage.ENDED))


def _buried(opening: Opening, name: re.Pattern[str]) -> Event | None:
    """Returns bad news that stands beneath a bland headline and lead."""
    for quote in opening.prose[:BURIED_WITHIN] if opening.leads else ():
        if _RECALLED.search(quote.words) or _POSSIBLE.search(quote.words):
            continue
        guess = Guess("dividend_cut", (), buried=True) if _lowers_dividend(quote.words) else None
        if (guess := guess or _guess(quote.words, name)) and guess.buried:
            return _guessed(guess, [each for each in (opening.headline, quote) if each], ())
    return None


def _lowers_dividend(sentence: str) -> bool:
    """A cut may have no verb, only the two rates. They choose the quote, and are never stated."""
    rates = next(filter(None, (each.search(sentence) for each in _TWO_DIVIDENDS)), None)
    is_regular = not re.search(r"(?i)special|supplemental|variable|split|monthly|annual", sentence)
    return rates is not None and is_regular and float(rates["new"]) < float(rates["old"])


def _guess(words: str, name: re.Pattern[str], *, is_headline: bool = False) -> Guess | None:
    passage = _DESCRIPTION.sub(" ", name.sub("OURS", _ASIDE.sub("", _ASIDE.sub("", words))))
    denial = _DENIED.search(passage)
    passage = passage[: denial.start()] if denial else passage
    return next((each for each in GUESSES if (is_headline or not each.headline) and each.fits(passage)), None)


def _name_pattern(subject: Subject) -> re.Pattern[str]:
    """Matches the company's name, and the short one that the document gives it in quotation marks."""
    company, cover = subject.company, subject.document.text[: 3 * COVER]
    name = short_name(company.name)
    first = name.split(" ")[0]
    names = [company.name, name, *([first] if re.search(rf'["“]{re.escape(first)}\W?["”]', cover) else ())]
    spelled = [re.escape(each) for each in names if each]
    if len(company.ticker) > 2:
        spelled.append(f"(?-i:{re.escape(company.ticker)})")
    if subject.document.kind in Document.OWN_KINDS:
        spelled += ["the (?-i:Company|Registrant)"]
    ending = r"(?:,? (?:Inc|Corp|Corporation|Ltd|Limited|plc|Holdings?|Group|Co)\b\.?)*"
    return re.compile(rf"\b(?:{'|'.join(spelled) or '(?!)'})(?!\w){ending}", re.I)


def _guessed(guess: Guess, quotes: Sequence[Quote], prose: Sequence[Quote]) -> Event:
    """Adds the sentence with the deciding term, if the quotes lack it. It takes the place of a second."""
    if not _deciding(guess.kind, quotes) and (deciding := _deciding(guess.kind, prose)):
        quotes = [quotes[-1] if guess.kind == "departure" else quotes[0], deciding]
    kind = KINDS[guess.kind]
    shown = tuple(quotes[:1] if kind.interrupts == NEVER else quotes)
    return Event(kind.key, Stage(guess.stage), Side(guess.side), shown, direction=kind.direction)


def _deciding(kind: str, quotes: Sequence[Quote]) -> Quote | None:
    words = KINDS[kind].decided_by
    return next((quote for quote in quotes if words and pattern(words).search(quote.words)), None)
