"""Writes the briefing from a template and the claims that passed the check, with no model call.

what happened                             code's line, or the reader's once it is checked
terms, meaning, results, guidance, price  facts, written by code or quoted
facts that lean neither way               the personas' claims
the call, against last time, the veto     the rulebook's ruling
for, against, the thesis                  the personas' claims
what to watch                             dates
"""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from datetime import date
from textwrap import shorten

from briefings.writing.call import against_last_time, call_words, forecast, who_moved
from briefings.writing.case import Case
from briefings.writing.composition import READER, Composition, Line, Section
from briefings.writing.event_card import card_sections, is_under_cash_offer, plain_sentence
from briefings.writing.lead import News
from briefings.writing.points import NEUTRAL, Point, agreed_fact, best_points, points_of, with_their_sources
from briefings.writing.watch import what_to_watch
from debate.decisions.evidence import Item
from debate.decisions.review import Review
from debate.decisions.rulebook import LastCall, Ruling
from research.text.dates import with_plain_dates
from research.tickers import BENCHMARK

LONGEST_THESIS = 160
MOST_NEUTRAL = 2
SIDES = {"for": "bullish", "against": "bearish"}


def compose(
    case: Case, ruling: Ruling, opinions: Mapping[str, Review], *, judged: bool = False
) -> Composition:
    """Builds the briefing's headline, summary and sections. Only a `judged` one has the reader's sentence."""
    items, told, today = case.evidence, case.told, case.today
    pool, news = list(items.values()), News.of(case)

    points = points_of(opinions, items, today)
    fired, new, *figures = news.sections()
    sections = [fired, new, *card_sections(case), *figures]
    facts = with_their_sources(_lines(sections), items)
    fallback_lead = None
    if judged:
        new, fallback_lead = _in_plain_words(new, case)
    if news.lacks_terms and not case.rules_only and (agreed := agreed_fact(points, [*facts, *new.lines])):
        new = replace(new, lines=(agreed, *new.lines))
    sections[1] = _since_told(new, case)
    after_the_facts = len(sections)
    veto = [_veto(points, ruling, items, today, told)] if ruling.veto else []
    if told:
        sections.append(_change(told, ruling, opinions, points, veto, today))
    sections += [*case.followed, *veto]
    for name, side in SIDES.items():
        own = [point for point in points if point.side == side]
        lines = best_points(own, facts=facts, argued=_argued(sections, points, side))
        sections.append(Section(name, f"Best case {name}", tuple(lines)))
    sections.insert(after_the_facts, _neutral(points, facts, sections))
    sections.append(_thesis(pool, points, sections))
    reported_on = news.results_event.fact.date if news.results_event else None
    sections.append(Section("watch", "What to watch", tuple(what_to_watch(pool, today, reported_on))))

    position = next((item.fact.text for item in pool if item.fact.topic == "portfolio.position"), "")
    is_benchmark = case.ticker == BENCHMARK
    return Composition(
        headline=f"{case.subject}: {call_words(ruling)}",
        summary=forecast(ruling, opinions.values(), is_benchmark=is_benchmark, rules_only=case.rules_only),
        sections=tuple(section for section in sections if section.lines),
        sources=_count_sources(sections, items),
        gaps=(*case.gaps, *_abstentions(opinions)),
        position=with_plain_dates(position, today),
        fallback_lead=fallback_lead,
        call_last=is_under_cash_offer(case),
    )


def _lines(sections: Sequence[Section]) -> list[Line]:
    return [line for section in sections for line in section.lines]


def _claims(sections: Sequence[Section]) -> list[Line]:
    return [line for line in _lines(sections) if line.persona not in ("", READER)]


def _in_plain_words(new: Section, case: Case) -> tuple[Section, Line | None]:
    """Lets the reader's sentence lead. Also returns code's line, if the event's card makes that needless."""
    if not (new.lines and (plain := plain_sentence(case, new.lines[0]))):
        return new, None
    first, *rest = new.lines
    fact = case.evidence[first.evidence[0]].fact
    if fact.event and fact.event.is_stated and fact.topic != "event.red_flag":
        return replace(new, lines=(plain, *rest)), first
    return replace(new, lines=(plain, first, *rest)), None


def _neutral(points: Sequence[Point], facts: Sequence[Line], sections: Sequence[Section]) -> Section:
    """Returns the new facts that lean neither way."""
    new = [point for point in points if point.side == NEUTRAL and point.is_new]
    shown = _claims(sections)
    lines = best_points(new, facts=facts, argued=shown, most=MOST_NEUTRAL)
    return Section("neutral", "Also worth knowing", tuple(lines))


def _count_sources(sections: Sequence[Section], items: Mapping[str, Item]) -> int:
    cited = (items[each].fact for section in sections for line in section.lines for each in line.evidence)
    return len({fact.origin or fact.source for fact in cited} - {"owner"})


def _abstentions(opinions: Mapping[str, Review]) -> list[str]:
    return [
        f"The {name} analyst abstained. {opinion.abstention}"
        for name, opinion in opinions.items()
        if opinion.abstention
    ]


def _since_told(section: Section, case: Case) -> Section:
    """Adds to what is new the events that were debated since the last push, and not pushed."""
    if not case.told:
        return section
    current = {item.fact.text for item in case.event_items}
    untold = [
        Line(with_plain_dates(f"Not pushed on {day}: {text}", case.today))
        for text, day in case.told.untold.items()
        if text not in current
    ]
    title = with_plain_dates(f"New since you were last told, on {case.told.day}", case.today)
    return Section("new", title, (*section.lines, *untold))


def _veto(
    points: Sequence[Point], ruling: Ruling, items: Mapping[str, Item], today: date, told: LastCall | None
) -> Section:
    """Returns the veto's ground. One that the owner was told last time is marked as old, and not pushed."""
    risks = [point for point in points if point.line.persona == "risk"]
    line = next((point for point in risks if point.side == "bearish"), risks[0]).line
    name = "warning" if ruling.direction == "bearish" else "veto"
    told_on = [told.warnings.get(items[item_id].fact.text, "") if told else "" for item_id in line.evidence]
    if told_on and all(told_on):
        note = "; ".join(
            filter(None, [line.note, with_plain_dates(f"you were told on {max(told_on)}", today)])
        )
        return Section("old_veto", f"Risk's {name}, unchanged", (replace(line, note=note),))
    return Section("veto", "Risk warning" if name == "warning" else "Risk's veto", (line,))


def _change(
    told: LastCall,
    ruling: Ruling,
    opinions: Mapping[str, Review],
    points: Sequence[Point],
    veto: Sequence[Section],
    today: date,
) -> Section:
    """Compares the call with the last one told: any change, who changed stance, and their best reason."""
    moved = who_moved(told, ruling, opinions)
    reasons = [point for point in points if moved.get(point.line.persona) == point.side]
    reason = best_points(reasons, facts=(), argued=[section.lines[0] for section in veto], most=1)
    comparison = Line(with_plain_dates(against_last_time(told, ruling, moved), today))
    return Section("change", "Against last time", (comparison, *reason))


def _argued(sections: Sequence[Section], points: Sequence[Point], side: str) -> list[Line]:
    """Returns the claims shown so far that one side may not repeat.

    The other side's fact may come again with a different opinion on it: that is the dispute.
    """
    shown = _claims(sections)
    disputable = {point.line for point in points if point.side != side and point.line.why}
    return [line for line in shown if line not in disputable]


def _thesis(pool: Sequence[Item], points: Sequence[Point], sections: Sequence[Section]) -> Section:
    """Quotes the owner's thesis, counts who finds it supported or weakened, and adds an unshown point."""
    thesis = next((item for item in pool if item.fact.topic == "portfolio.thesis"), None)
    if thesis is None:
        return Section("thesis", "Your thesis", ())
    shown = _claims(sections)
    views: list[str] = []
    lines: list[Line] = []
    for effect, verb in (("supports", "supported"), ("weakens", "weakened")):
        tied = [point for point in points if point.line.thesis == effect]
        if count := len({point.line.persona for point in tied}):
            views.append(f"{count} {'analyst finds' if count == 1 else 'analysts find'} it {verb}")
            if not any(line.thesis == effect for line in shown):
                lines += best_points(tied, facts=(), argued=[*shown, *lines], most=1)
    view = "; ".join(views) or "No analyst tied today's evidence to it"
    quoted = shorten(thesis.fact.core or thesis.fact.text, LONGEST_THESIS, placeholder=" …")
    return Section("thesis", "Your thesis", (Line(f"“{quoted}” {view}."), *lines))
