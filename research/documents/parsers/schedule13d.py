"""Parses Schedule 13D, in which a holder of over 5% says how much it holds and why. XML since late 2024."""

import re
from dataclasses import dataclass
from decimal import Decimal
from xml.etree.ElementTree import Element

from audit.base.errors import UserError
from research.documents.parsers.sec_xml import PUBLISHER, Submission, date_at, holds, number_at, text_at
from research.events.event import Event, Quote, Side, Stage, Term
from research.parsed import ParsedDocument, parts_from
from research.text.amounts import Amount, Unit
from research.text.sentences import sentences

REPORTED_FROM = 5
"""Percent. An amendment below it is the holder's last."""

_FORM = re.compile(rb"submissionType>\s*SCHEDULE 13D")
_ITEMS = {
    "Item 3. Source of Funds": "item3/fundsSource",
    "Item 4. Purpose of Transaction": "item4/transactionPurpose",
    "Item 5. Recent Transactions": "item5/transactionDesc",
    "Item 6. Contracts": "item6/contractDescription",
}
# These choose which sentence of Item 4 is quoted, and how loudly. Nearly every filer lists what it "may" do.
_ACTS = re.compile(
    r"\bnominat(?:ed|ing)\b|\b(?:intends?|plans?) to (?:nominate|solicit|vote against|withhold|propose)\b"
    r"|\b(?:sent|delivered|submitted|issued|made|published)\b.{0,120}\b(?:letter|proposal|nominat\w+|offer)\b"
    r"|\b(?:asked|urg(?:ed?|es|ing)|call(?:ed|s|ing) (?:on|upon|for)|demand(?:ed|s|ing))\b"
    r"|\bpropos(?:ed|es|al|ing) to (?:acquire|purchase|buy)\b|\b(?:cooperation|settlement) agreement\b",
    re.I,
)
_OPINES = re.compile(
    r"\bundervalued\b|\b(?:intends?|plans?|expects?) to (?:engage|discuss|communicate)", re.I
)
_HEDGE = re.compile(r"\b(?:may|might|could|reserves?|no|not|none|neither)\b", re.I)
_PASSIVE = re.compile(r"\bfor investment\b|\bno (?:\w+ )?(?:plans?|intention)|\bany (?:\w+ )?plans?\b", re.I)
_PREAMBLE = re.compile(
    r"^.{0,80}?\bItems? \d.{0,160}\b(?:amended|supplemented|incorporated)\b[^:]*(?::|$)\s*", re.I
)
_NO_HEDGE = re.compile(r"\b(?:May|No\.) \d")


@dataclass(frozen=True)
class Holder:
    name: str
    shares: Decimal
    percent: Decimal
    is_person: bool


def accepts(content: bytes, name: str) -> bool:
    return holds(content, "edgarSubmission") and bool(_FORM.search(content[:60_000].replace(b"\0", b"")))


def parse(content: bytes, name: str) -> ParsedDocument:
    submission = Submission(content, name)
    root = submission.roots["edgarSubmission"]
    form, issuer = text_at(root, ".//submissionType"), text_at(root, ".//issuerInfo/issuerName")
    # A fund, its manager and its founder each report the same shares, so they are never added up.
    holders = sorted(map(_holder, root.iter("reportingPersonInfo")), key=lambda h: (-h.shares, h.is_person))
    if not (holders and issuer):
        raise UserError(f"{name} names no holder or no issuer. Download it again.")
    security = text_at(root, ".//securitiesClassTitle").rstrip(".")
    stakes = [
        f"{h.name} reports {h.shares:,.0f} shares, {h.percent.normalize():f}% of the class." for h in holders
    ]
    number, day = text_at(root, ".//amendmentNo"), date_at(root, ".//dateOfEvent")
    title = f"{issuer} Schedule 13D{f', amendment {number},' if number else ''} by {holders[0].name}"
    lines = [title, f"Class: {security}.", *([f"Date of the event: {day}."] if day else []), *stakes]
    headings = {0: ("Cover", "")}
    for label, path in _ITEMS.items():
        if paragraphs := _paragraphs(root, path):
            headings[len(lines)] = (label, "")
            lines += [label, *paragraphs]
    text = "\n".join(lines)
    purpose = _paragraphs(root, "item4/transactionPurpose")
    return ParsedDocument(
        kind="filing",
        title=title,
        text=text,
        parts=parts_from(lines, headings),
        publisher=PUBLISHER,
        external_id=submission.accession,
        form=form,
        published_at=submission.published_at(date_at(root, ".//signatureDetails/date")),
        cik=int(text_at(root, ".//issuerInfo/issuerCIK")),
        company_name=issuer,
        events=(
            _event(holders[0], _quote(stakes[0], text), purpose, text, is_first=not form.endswith("/A")),
        ),
        needs_reading=False,
    )


def _holder(person: Element) -> Holder:
    return Holder(
        text_at(person, "reportingPersonName"),
        number_at(person, "aggregateAmountOwned") or Decimal(0),
        number_at(person, "percentOfClass") or Decimal(0),
        is_person=text_at(person, "typeOfReportingPerson") == "IN",
    )


def _paragraphs(root: Element, path: str) -> list[str]:
    blocks = re.split(r"\n\s*\n", root.findtext(f".//{path}", ""))
    return [" ".join(block.split()) for block in blocks if block.strip()]


def _event(holder: Holder, stake: Quote, purpose: list[str], text: str, *, is_first: bool) -> Event:
    whole = (line[start:end] for line in purpose for start, end in sentences(line, 0, len(line)))
    said = list(filter(None, (_PREAMBLE.sub("", sentence, count=1) for sentence in whole)))
    # An amendment often repeats the first statement's opinion, so only a deed is its news.
    cues = (_ACTS, _OPINES) if is_first else (_ACTS,)
    pressing = [sentence for cue in cues for sentence in said if _plainly_says(cue, sentence)]
    is_activist = bool(pressing) or (is_first and not any(map(_PASSIVE.search, said)))
    terms = [
        Term("party", stake, words=holder.name),
        Term("stake", stake, Amount.of(holder.percent, Unit.PERCENT)),
        Term("shares", stake, Amount.of(holder.shares, Unit.COUNT)),
    ]
    quotes = [stake]
    if chosen := pressing or said:
        quotes.append(_quote(chosen[0], text))
        terms.append(Term("purpose", quotes[-1], words=chosen[0]))
    has_left = not is_first and holder.percent < REPORTED_FROM and not (is_activist and holder.shares)
    if has_left:
        return Event("stake", Stage.ENDED, Side.TARGET, tuple(quotes), tuple(terms), is_stated=True)
    kind = "activist" if is_activist else "stake"
    return Event(kind, Stage.DONE, Side.TARGET, tuple(quotes), tuple(terms), is_stated=True)


def _plainly_says(cue: re.Pattern[str], sentence: str) -> bool:
    found = cue.search(sentence)
    return found is not None and not _HEDGE.search(_NO_HEDGE.sub("", sentence[: found.start()]))


def _quote(words: str, text: str) -> Quote:
    start = text.index(words)
    return Quote(words, (start, start + len(words)))
