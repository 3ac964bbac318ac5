"""Works out which of a company's dates still stand, from what its documents said one after another."""

import re
from collections.abc import Iterable
from dataclasses import dataclass, field, replace
from datetime import date

from research.events.event import DateStatus, Term
from research.events.kinds import PERIODIC_REPORTS
from research.models import Document
from research.parsed import Authority

_CALLED_OFF = (DateStatus.POSTPONED, DateStatus.CANCELLED)
_ONCE_MORE = re.compile(r"\b(?:again|further|indefinitely)\b", re.I)
_WHICH = re.compile(r"\b(?:annual|special|extraordinary|trial|hearing|offer|waiver|compliance)\b", re.I)


@dataclass(frozen=True)
class DatesSaid:
    """What one document says of one company's dates."""

    document: Document
    """Without its text."""
    published: date
    terms: tuple[Term, ...]


@dataclass(frozen=True)
class Standing:
    day: date
    first_day: date
    """The day that it had before any move, which names it for good."""
    term: Term
    said: DatesSaid
    is_doubted: bool = False
    """Something later may have called it off."""

    @property
    def kind(self) -> str:
        return self.term.name

    @property
    def is_own(self) -> bool:
        return self.said.document.authority > Authority.OTHERS

    @property
    def is_plain(self) -> bool:
        return self.term.status == DateStatus.SET and not self.is_doubted

    @property
    def is_sure(self) -> bool:
        return self.is_own and self.is_plain


@dataclass
class Schedule:
    """One company's dates of one kind."""

    dates: dict[date, Standing] = field(default_factory=dict)
    called_off: set[date] = field(default_factory=set)
    put_off_on: date | None = None
    """When the company last called one off."""
    _awaiting: date | None = None
    """The first day of one that was postponed, until its new date is given."""

    def take(self, terms: list[Term], said: DatesSaid) -> None:
        """Takes one document's terms. What it calls off comes first, wherever in the text it says so."""
        gone = {term.day for term in terms if term.status in _CALLED_OFF}
        new = {term.day: term for term in reversed(terms) if term.day and term.day not in gone}
        changes = [term for term in terms if term.status in _CALLED_OFF]
        for term in [each for each in changes if each.day] or changes[:1]:
            self._call_off(term, said, set(new))
        for day in sorted(new):
            self._add(Standing(day, day, new[day], said))

    def _call_off(self, term: Term, said: DatesSaid, new_days: set[date]) -> None:
        meant = [self.dates[term.day]] if term.day in self.dates else []
        if not term.day:
            if said.document.form in PERIODIC_REPORTS or new_days & self.dates.keys():
                return  # It recalls an old move.
            coming = (each for each in self.dates.values() if each.day >= said.published)
            meant = [each for each in coming if _may_be_one(each.term, term)]
        is_own = said.document.authority > Authority.OTHERS
        if len(meant) > 1 or any(
            (each.is_own and not is_own) or _may_recall_a_move(term, each, new_days) for each in meant
        ):
            self.dates |= {each.day: replace(each, is_doubted=True) for each in meant}
            return
        old = self.dates.pop(meant[0].day) if meant else None
        day = old.day if old else term.day
        if is_own:
            self.put_off_on = said.published
            self.called_off |= {day} if day else set()
        if term.status == DateStatus.POSTPONED:
            self._awaiting = old.first_day if old else day or self._awaiting

    def _add(self, new: Standing) -> None:
        if new.day in self.called_off and not new.is_own:
            return
        self.called_off.discard(new.day)
        if known := self.dates.get(new.day):
            if new.is_own >= known.is_own:
                self.dates[new.day] = replace(new, first_day=known.first_day)
        else:
            self.dates[new.day] = replace(new, first_day=self._awaiting or new.day)
            self._awaiting = None


def schedules(documents: Iterable[DatesSaid]) -> dict[str, Schedule]:
    """Returns a company's schedules by the kind of date. The documents must come oldest first."""
    found: dict[str, Schedule] = {}
    for said in documents:
        for name in dict.fromkeys(term.name for term in said.terms):
            found.setdefault(name, Schedule()).take([term for term in said.terms if term.name == name], said)
    return found


def _may_be_one(one: Term, other: Term) -> bool:
    """False for an annual meeting and a special one, a trial and a hearing, or an offer and a waiver."""
    first, second = ({word.lower() for word in _WHICH.findall(term.quote.words)} for term in (one, other))
    return not (first and second) or bool(first & second)


def _may_recall_a_move(term: Term, standing: Standing, new_days: set[date]) -> bool:
    """Whether "the meeting was postponed", with no day at all, may mean the move that gave it its date."""
    if term.day or new_days or term.status == DateStatus.CANCELLED or _ONCE_MORE.search(term.quote.words):
        return False
    return standing.day != standing.first_day or any(
        each.status in _CALLED_OFF for each in standing.said.terms
    )
