"""Groups one holding's events into stories, so that a story interrupts once.

A release, its call, its report and the price's reaction are one story. A part that comes after the first
is a mention, unless it changes the picture.
"""

import re
from collections.abc import Iterable, Sequence
from dataclasses import replace
from datetime import timedelta
from itertools import groupby

from debate.decisions import dividend_rules
from debate.decisions.events import ALWAYS_THROUGH, PRICE_KINDS, Level, MaterialEvent
from debate.decisions.offers import prices_in
from research.documents.similarity import gist
from research.events.event import Event, Stage
from research.events.kinds import KINDS, OUTCOMES, is_same_kind
from research.findings import Fact
from research.parsed import Authority

MEMORY = timedelta(days=100)
"""How far back `known` must reach: one quarter."""
RESULTS = frozenset({"earnings", "call", "results"})
FOLLOWS_RESULTS = {
    "call": timedelta(days=14),
    "results": timedelta(days=7),
    "guidance": timedelta(days=5),
    "report": timedelta(days=60),
}
"""How long after the results each later part still belongs to them."""
OVERTURNING_MOVE = 20
"""A reaction of this many points beyond the market changes the picture."""
REVISION = 0.9
"""Guidance this material was raised or cut, not merely given."""
NEWS_CYCLE = timedelta(days=4)
SHARED_IN_A_CYCLE, SHARED_LATER = 0.4, 0.8
"""The share of the shorter quote's words that the other must have."""
SAME_AFFAIR = timedelta(days=21)
"""Within this time, reports of one kind are of one event even if one of them names no party."""

_OUTCOME = re.compile("|".join(rf"\b(?P<{name}>{words})\b" for name, words in OUTCOMES.items()), re.I)
_OFFICER = re.compile(
    r"\b(?:(?P<chief>CEO|chief executive)|(?P<finance>CFO|chief financial|finance chief))", re.I
)


def place(found: Iterable[MaterialEvent], known: Sequence[MaterialEvent] = ()) -> tuple[MaterialEvent, ...]:
    """Gives each found event its story and final level, oldest first. `known` were placed before."""
    placed = list(known)
    for event in sorted(found, key=_order):
        near = [other for other in placed if abs(event.time - other.time) <= MEMORY and not other.muted]
        placed.append(_placed(event, near))
    return tuple(placed[len(known) :])


def stories(placed: Iterable[MaterialEvent]) -> list[tuple[MaterialEvent, ...]]:
    """Returns each story's parts, the leading one first. Repeats are left out."""
    parts = sorted((event for event in placed if not event.repeat), key=lambda event: event.story)
    grouped = (
        tuple(sorted(story, key=lambda event: (not event.interrupts, *_order(event))))
        for _, story in groupby(parts, key=lambda event: event.story)
    )
    return sorted(grouped, key=lambda story: story[0].time)


def _order(event: MaterialEvent) -> tuple[object, ...]:
    """Sorts by session, and within one puts the cause before the reaction."""
    rank = 0 if event.kind == "earnings" else 2 if event.kind in PRICE_KINDS else 1
    return event.session, event.level != Level.INTERRUPT, rank, event.time, -event.materiality, event.key


def _placed(event: MaterialEvent, earlier: Sequence[MaterialEvent]) -> MaterialEvent:
    if original := next((other for other in earlier if _repeats(event, other)), None):
        return replace(event, story=original.story, level=Level.MENTION, repeat=True)
    if announcement := _announcement_of(event, earlier):
        is_known = announcement.interrupts and announcement.authority >= Authority.COMPANY
        return replace(event, story=announcement.story, level=Level.MENTION if is_known else event.level)
    if first := next((other for other in earlier if _is_another_report(event, other)), None):
        # The company's own later word may add a date or a price, so it keeps a line.
        is_hearsay = event.authority == Authority.OTHERS
        return replace(event, story=first.story, level=Level.MENTION, repeat=is_hearsay)
    related = next((other for other in reversed(earlier) if _belongs(event, other)), None)
    if related is None:
        return replace(event, story=event.key)
    # What others report of a company never makes its own word a mere addition.
    least = min(event.authority, Authority.COMPANY)
    story = [other for other in earlier if other.story == related.story and other.authority >= least]
    adds_a_line = any(other.interrupts for other in story) and not _changes_the_picture(event, story)
    return replace(event, story=related.story, level=Level.MENTION if adds_a_line else event.level)


def _repeats(event: MaterialEvent, other: MaterialEvent) -> bool:
    """Whether it only says again what was already told as loudly, and on as good an authority."""
    if other.authority < event.authority:
        return False
    if (event.fact.text, event.time, event.level) == (other.fact.text, other.time, other.level):
        return True
    if other.repeat or not event.is_quoted or (event.interrupts and not other.interrupts):
        return False
    if event.kind == "results" and other.kind in ("earnings", "call"):
        return _belongs(event, other)
    if event.has_item and event.fact.origin == other.fact.origin:
        return False
    return retells(event.fact, other.fact)


def _announcement_of(event: MaterialEvent, earlier: Sequence[MaterialEvent]) -> MaterialEvent | None:
    """Returns the document that told of a cut which the prices show only months later."""
    if event.kind != dividend_rules.CUT or not event.key.startswith(dividend_rules.KEY):
        return None
    cuts = [other for other in earlier if other.kind == event.kind and not other.repeat]
    # A second cut needs an announcement of its own.
    shown = max((other.time for other in cuts if other.key.startswith(dividend_rules.KEY)), default=None)
    told = [other for other in cuts if other.fact.document_id and (shown is None or other.time > shown)]
    return max(told, key=lambda other: (other.interrupts, other.authority), default=None)


def _is_another_report(event: MaterialEvent, other: MaterialEvent) -> bool:
    """Whether both tell of one kind of event, with one party, at one stage and on the same terms."""
    new, old = event.fact.event, other.fact.event
    if not (new and old and is_same_kind(new.kind, old.kind)) or other.repeat:
        return False
    is_as_good = other.authority >= min(event.authority, Authority.COMPANY)
    if not is_as_good or (event.interrupts and not other.interrupts):
        return False
    kind = KINDS[new.kind]
    if new.stage != old.stage and (kind.has_stages or Stage.ENDED in (new.stage, old.stage)):
        return False
    if new.direction * old.direction < 0 and not kind.has_stages:
        return False
    if kind.has_stages and prices_in(old) and prices_in(new) - prices_in(old):
        return False  # A raised offer.
    if new.kind == "departure" and _named(_OFFICER, event.fact) - _named(_OFFICER, other.fact):
        return False
    if _party(new) and _party(old):
        return _party(new) == _party(old) and (new.kind != "trial" or _is_recent(event, other))
    # A company has one takeover or one offering at a time, but may have two lawsuits or two trials.
    is_alike = kind.one_at_a_time or _shared_words(event.fact, other.fact) >= SHARED_IN_A_CYCLE
    return is_alike and _is_recent(event, other)


def _is_recent(event: MaterialEvent, other: MaterialEvent) -> bool:
    return abs(event.time - other.time) <= SAME_AFFAIR


def _party(event: Event) -> str:
    """Returns the word that a name keeps in every report: a person's last, or else its first."""
    if person := event.words("person"):
        return person.partition(",")[0].split()[-1].casefold()
    name = (event.words("product") or event.words("party")).casefold().removeprefix("the ")
    return name.partition(" ")[0].rstrip(",.")


def _belongs(event: MaterialEvent, other: MaterialEvent) -> bool:
    if not other.interrupts and not (other.kind in RESULTS and not other.repeat):
        return False
    if event.session == other.session:
        return True
    if event.kind in PRICE_KINDS:
        # Results after the close share a story with that day's move, as well as with the next day's.
        return other.kind == "earnings" and event.session == other.day
    if event.kind == "earnings":
        # The 8-K may come a day after the wire's story, or after the close on the day of the move.
        a_day_late = other.kind == "results" and event.time - other.time <= timedelta(days=1)
        return a_day_late or (other.kind == "price_move" and other.session == event.day)
    span = FOLLOWS_RESULTS.get(event.kind)
    return (
        span is not None and other.kind in RESULTS and -timedelta(days=1) <= event.time - other.time <= span
    )


def _changes_the_picture(event: MaterialEvent, story: Sequence[MaterialEvent]) -> bool:
    if event.kind in ALWAYS_THROUGH:
        return True
    if event.kind in PRICE_KINDS:
        seen = (_move(other) for other in story if other.kind in PRICE_KINDS)
        surprise = min((abs(_move(event) - move) for move in seen), default=abs(_move(event)))
        return event.kind != "slide" and surprise >= OVERTURNING_MOVE
    if not any(other.kind in RESULTS for other in story):
        return True
    if event.kind == "guidance":
        is_a_cut = event.fact.direction < 0 and event.materiality >= REVISION
        return is_a_cut and not any(other.kind == "guidance" and other.fact.direction < 0 for other in story)
    if event.kind == "earnings":
        return not any(other.kind == "earnings" and other.interrupts for other in story)
    return event.kind not in {*FOLLOWS_RESULTS, "options"}


def _move(event: MaterialEvent) -> float:
    values = event.fact.values
    return values.get("net_move_pct", values.get("move_pct", 0))


def retells(fact: Fact, earlier: Fact) -> bool:
    """Whether `fact` adds no outcome, officer, direction or different figure to `earlier`."""
    new, old = gist(_said(fact)), gist(_said(earlier))
    if (
        fact.direction * earlier.direction < 0
        or (new.figures and old.figures and not new.figures & old.figures)
        or any(_named(words, fact) - _named(words, earlier) for words in (_OUTCOME, _OFFICER))
    ):
        return False
    shared = _shared_words(fact, earlier)
    if not (fact.date and earlier.date and abs(fact.date - earlier.date) <= NEWS_CYCLE):
        return shared >= SHARED_LATER and new.figures <= old.figures
    one_story = fact.origin == earlier.origin and fact.origin.startswith("story:")
    topics = KINDS[earlier.event.kind].topics if earlier.event else ()
    is_on_topic = fact.topic == earlier.topic or fact.topic.removeprefix("signal.") in topics
    return is_on_topic and (one_story or shared >= SHARED_IN_A_CYCLE)


def _shared_words(one: Fact, other: Fact) -> float:
    first, second = gist(_said(one)).words, gist(_said(other)).words
    return len(first & second) / max(1, min(len(first), len(second)))


def _said(fact: Fact) -> str:
    """Returns the document's own words, where the fact's text may be ours."""
    quotes = fact.event.quotes if fact.event else ()
    return " ".join(quote.words for quote in quotes) or fact.text


def _named(words: re.Pattern[str], fact: Fact) -> set[str | None]:
    return {found.lastgroup for found in words.finditer(_said(fact))}
