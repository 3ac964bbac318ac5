"""Lists what a company has guided, with how each figure changed from the one before."""

import re
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace
from datetime import date, timedelta
from functools import lru_cache

from research.financials.as_of import Figures
from research.financials.figure import Action, Figure, Guidance, Source
from research.financials.fiscal import LATEST_RESULTS
from research.financials.guidance.outcomes import ONE_ANNOUNCEMENT, earlier_than
from research.financials.readers.prose.revisions import action_between
from research.text.measures import family, mentions
from research.text.periods import OTHER, UNNAMED

UNPLACED_LASTS = timedelta(days=120)
VERBS = {
    Action.RAISED: "raised",
    Action.CUT: "lowered",
    Action.NARROWED: "narrowed",
    Action.KEPT: "kept",
    Action.WITHDRAWN: "withdrawn",
}


def all_guidance(figures: Figures) -> list[Guidance]:
    """Returns every figure and revision, the newest document first, and in it the weightiest first."""
    announced = [each for each in figures.revisions if each.action]
    stated = [
        *(_against_earlier(each, figures) for each in figures.guidance),
        *map(Guidance.of, figures.unplaced),
    ]
    found = [_with_announced(each, announced) for each in stated]
    found += [each for each in announced if not any(_tells(figure, each) for figure in found)]
    return sorted(found, key=lambda each: (each.source.day or date.min, each.materiality), reverse=True)


def quoted_guidance(figures: Figures, guidance: Sequence[Guidance]) -> list[Guidance]:
    """Returns the words that were not plain enough to state, the newest document first.

    `guidance` is `all_guidance`. A sentence goes only if a figure is stated for each measure in it.
    """
    stated = defaultdict(set)
    for each in guidance:
        if each.figure:
            stated[each.source.document_id, each.source.span].add(family(each.measure))

    def is_stated(source: Source) -> bool:
        measures = stated[source.document_id, source.span]
        return bool(measures) and len(measures) >= len(_measures_in(source.quote))

    quotes = {each.source: each for each in figures.revisions if not (each.action or is_stated(each.source))}
    in_order = sorted(quotes.values(), key=lambda each: each.source.span or ())
    return sorted(
        in_order, key=lambda each: (each.source.day or date.min, each.source.document_id), reverse=True
    )


def current_guidance(figures: Figures, guidance: Sequence[Guidance]) -> list[Guidance]:
    """Returns the last word on each open period, the weightiest first. `guidance` is `all_guidance`."""
    stated = [(each, each.figure) for each in guidance if each.figure]
    days = (each.source.day for each in (*(figure for _, figure in stated), *figures.results))
    latest = max(filter(None, days), default=None)
    kept: list[Guidance] = []
    for each, figure in stated:
        is_replaced = any(other.figure and _same_subject(figure, other.figure) for other in kept)
        is_void = withdrawal_of(figure, figures.revisions) or revision_of(figure, figures.revisions)
        if not (is_replaced or is_void or _is_over(figure, figures, latest)):
            kept.append(each)
    return sorted(kept, key=lambda each: -each.materiality)


def withdrawal_of(guided: Figure, revisions: Sequence[Guidance]) -> date | None:
    """Returns the day on which the guidance was first withdrawn, before its period had ended."""
    period = guided.period
    for revision in revisions:
        day = revision.source.day
        if revision.action != Action.WITHDRAWN or revision.measure not in ("", family(guided.measure)):
            continue
        if not (day and guided.source.day and guided.source.day < day):
            continue
        is_named = revision.period in (UNNAMED, OTHER) or revision.period.is_quarter != period.is_year
        if not period.end or (is_named and day <= period.end + timedelta(days=14)):
            return day
    return None


def revision_of(guided: Figure, revisions: Sequence[Guidance]) -> date | None:
    """Returns the first later day on which the company may have changed it, with no figure stated."""
    given, end = guided.source.day, guided.period.end
    for each in revisions:
        day = each.source.day
        if not (day and given and end and given + ONE_ANNOUNCEMENT < day <= end):
            continue
        is_of_another = each.period.is_year if guided.period.is_quarter else each.period.is_quarter
        if is_of_another or each.action in (Action.KEPT, Action.WITHDRAWN):
            continue
        if each.action and each.measure in ("", family(guided.measure)):
            return day
        if not each.action and family(guided.measure) in _measures_in(each.source.quote):
            return day
    return None


@lru_cache(maxsize=1024)
def _measures_in(quote: str) -> frozenset[str]:
    """Returns the families of the measures that the words name. An amount for a share may be earnings."""
    named = {family(each.measure.key) for each in mentions(quote)}
    is_for_a_share = re.search(r"(?i)\b(?:per|a) (?:\w+ )?share", quote) and not named & {"ffo", "dividend"}
    return frozenset(named | {"eps"} if is_for_a_share else named)


def _is_over(guided: Figure, figures: Figures, latest: date | None) -> bool:
    """A figure whose period is in doubt lasts until the next announcement."""
    if end := guided.period.end:
        return figures.today - end > LATEST_RESULTS or any(
            guided.period.matches(each.period) for each in figures.results
        )
    if not (day := guided.source.day) or not latest:
        return bool(latest)
    return latest - day > ONE_ANNOUNCEMENT or figures.today - day > UNPLACED_LASTS


def _same_subject(one: Figure, other: Figure) -> bool:
    if (one.measure, one.segment.lower(), one.basis) != (other.measure, other.segment.lower(), other.basis):
        return False
    return (
        one.period.matches(other.period)
        if one.period.end and other.period.end
        else one.amount == other.amount
    )


def _against_earlier(guided: Figure, figures: Figures) -> Guidance:
    """The company's own word for a change stands, since it knows which figure it gave before."""
    if not (previous := earlier_than(guided, figures.guidance)):
        return Guidance.of(guided)
    revised = revision_of(previous, figures.revisions)
    if revised and guided.day - revised > ONE_ANNOUNCEMENT:  # The figure in between is not known.
        return Guidance.of(guided)
    moved = action_between(previous.amount, guided.amount)
    if guided.action in (moved, Action.NONE, Action.NARROWED):
        return Guidance.of(replace(guided, action=moved), previous)
    return Guidance.of(guided)


def _with_announced(guidance: Guidance, revisions: Sequence[Guidance]) -> Guidance:
    """Gives a figure the action that another sentence announces: "We are raising our sales guidance"."""
    if guidance.action or guidance.segment:
        return guidance
    own = [each for each in revisions if each.source.document_id == guidance.source.document_id]
    # "We reaffirm our guidance" holds for every figure, which "we raise our guidance" does not.
    subjects = [family(guidance.measure), *([""] if all(each.action == Action.KEPT for each in own) else [])]
    is_new = re.search(r"\bnow\b", guidance.source.quote)  # "We now expect" is a change.
    for each in own:
        applies = each.action != Action.WITHDRAWN and not (each.action == Action.KEPT and is_new)
        is_its_year = (
            None in (each.period.year, guidance.period.year) or each.period.year == guidance.period.year
        )
        is_its_period = is_its_year and each.period.is_quarter == guidance.period.is_quarter
        if applies and each.measure in subjects and is_its_period:
            return replace(guidance, action=each.action, announcement=each.source)
    return guidance


def _tells(stated: Guidance, revision: Guidance) -> bool:
    """Whether a figure of the same document already tells the revision."""
    is_its_action = stated.action == revision.action or (revision.action == Action.NARROWED and stated.action)
    if stated.source.document_id != revision.source.document_id or not is_its_action:
        return False
    if stated.source.span == revision.source.span:
        return True
    return revision.measure == family(stated.measure) if revision.measure else stated.is_weighty
