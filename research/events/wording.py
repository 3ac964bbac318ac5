"""Words an event: in our own sentence if its verified terms allow one, and otherwise in the document's."""

import re
from textwrap import shorten
from typing import Any

from research.events.event import DateStatus, Event, Stage, Term
from research.events.kinds import KINDS, TERMS, TermType
from research.text.amounts import Amount, Unit
from research.text.dates import day_words

LONGEST_QUOTE = 600
"""A quote is told whole, unless it runs on past even a lawyer's sentence."""

_OPTIONAL = re.compile(r"\[([^]]*)]")
_NAME = re.compile(r"\{(\w+)}")
_SAID_PLAINLY = ("role", "frequency", "what")


def clause(event: Event) -> str:
    """Returns what follows the company's name in our own sentence, or nothing if we cannot state it."""
    kind = KINDS[event.kind]
    if not event.is_stated or event.is_a_resale or (kind.has_stages and not event.is_news):
        return ""
    known = {term.name: _in_a_sentence(term) for term in event.terms if term is event.term(term.name)}
    if paid := consideration(event):
        known["consideration"] = paid

    def can_say(template: str) -> bool:
        return all(name in known for name in _NAME.findall(template))

    at_any_stage = () if event.stage == Stage.ENDED else kind.says.get("any", ())
    for template in kind.says.get(event.stage, at_any_stage):
        chosen = _OPTIONAL.sub(lambda part: part[1] if can_say(part[1]) else "", template)
        if can_say(chosen):
            return chosen.format_map(known)
    return ""


def quoted(event: Event) -> str:
    """Returns the words that announce it, and the sentence of its deciding term if they lack that."""
    passages = [quote.words for quote in event.quotes]
    named = (term for term in event.terms if TERMS[term.name].type == TermType.NAME)
    deciding = next((term for term in event.terms if term.amount), next(named, None))
    if deciding and not any(_has(words, deciding) for words in passages):
        passages.append(deciding.quote.words)
    return " ".join(map(in_quotes, passages))


def _has(passage: str, term: Term) -> bool:
    return (term.words or term.quote.words) in passage or passage in term.quote.words


def in_quotes(words: str) -> str:
    if words.startswith("“") and "”" not in words[:-1]:
        words = words.strip("“”")
    return f"“{shorten(words, LONGEST_QUOTE, placeholder=' …')}”"


def consideration(event: Event) -> str:
    """Returns what a holder gets for a share in a takeover: "$56.00 a share in cash"."""
    cash, ratio, contingent = (event.amount(name) for name in ("cash", "ratio", "contingent"))
    shares = ratio and " ".join(filter(None, (_amount(ratio), event.words("ticker"), "shares")))
    if cash and shares:
        paid = f"{_amount(cash)} in cash and {shares} for each share"
    elif cash or shares:
        paid = f"{_amount(cash)} a share in cash" if cash else f"{shares} for each share"
    else:
        return ""
    return f"{paid}, and a contingent right to {_amount(contingent)}" if contingent else paid


def term_words(term: Term) -> str:
    """Returns a term's value as the owner reads it: "$56.00", "Mar 3, 2026" or a name."""
    if term.amount:
        return _amount(term.amount)
    when = f"{day_words(term.day)}, {term.day.year}" if term.day else term.words
    if term.status in (DateStatus.POSTPONED, DateStatus.CANCELLED):
        return f"{term.status} (was {when})" if when else term.status.value
    return when


def term_json(term: Term) -> dict[str, Any]:
    """Amounts are in whole units, and a range's `value` is its low end."""
    shown: dict[str, Any] = {"name": term.name, "text": term_words(term), "quote": term.quote.words}
    if term.amount:
        low, high = float(term.amount.low), float(term.amount.high)
        return shown | {"value": low, "high": high, "unit": term.amount.unit_name}
    if TERMS[term.name].type == TermType.DATE:
        return shown | {"value": term.day or term.words or None, "status": term.status.value}
    return shown | {"value": term.words}


def _in_a_sentence(term: Term) -> str:
    is_a_phrase = TERMS[term.name].type == TermType.WORDS and term.name not in _SAID_PLAINLY
    return in_quotes(term.words) if is_a_phrase else term_words(term)


def _amount(amount: Amount) -> str:
    """Keeps every digit of a price, a ratio or a count, since the owner may multiply by it."""
    ends = []
    for end in dict.fromkeys((amount.low, amount.high)):
        if amount.unit in (Unit.RATIO, Unit.COUNT):
            ends.append(f"{end.normalize():,f}")
        elif amount.unit == Unit.PER_SHARE and end != round(end, 2):
            digits = f"{end.normalize():,f}"
            ends.append(f"${digits}" if amount.currency == "USD" else f"{digits} {amount.currency}".rstrip())
        else:
            ends.append(str(Amount.of(end, amount.unit, amount.currency)))
    return " ".join(filter(None, (amount.worded, " to ".join(ends))))
