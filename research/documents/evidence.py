"""Chooses, from all that was read about a company, the quotes that best describe its current state."""

import re
from collections import Counter
from dataclasses import replace
from datetime import date, datetime, timedelta
from heapq import heappop, heappush

from django.db.models import Max, Q
from django.db.models.functions import Coalesce

from research.documents.announcements import reports_results
from research.documents.citations import day_of, origin_of, period_of, quotable, source_of
from research.documents.similarity import repeats
from research.documents.store import CODE
from research.documents.surroundings import surroundings
from research.events.kinds import PERIODIC_REPORTS
from research.findings import GRAVE, HIGH_CONFIDENCE, Fact, FactKind, Findings
from research.models import Company, Document, Signal
from research.models.documents import visible_at
from research.text.dates import dates_in
from research.text.ranges import has_amount
from research.trading_days import fresh_since

MOST_FACTS = 70
LEAST_WORTH = 0.05
REPORTING_SEASON = timedelta(days=45)
"""A quarter's release, call and report all appear within this time."""
A_QUARTER = timedelta(days=92)
RESULTS_DUE = timedelta(days=75)
"""The longest time from a quarter's end to its results."""
REACH = timedelta(days=400)
"""Back from the company's latest own document: far enough to hold its last annual report."""
CROWDING = 0.975
"""Each fact chosen lowers the next with its topic and direction by this factor."""
ECHO = 0.85
"""The same, for the next from one story in the press."""
ALLEGATION, UNCONFIRMED = "an allegation", "an unconfirmed report"

_GUIDED = re.compile(
    r"revenue|sales|margin|eps|earnings|expenses|cap(?:ex|ital)|cash flow|guidance|outlook", re.I
)
_SAYS_NOTHING = re.compile(
    r"\b(?:let me|I.ll|I will|I.d like to|we.ll|we will) (?:now |first |then )?"
    r"(?:walk|take you|turn|review|discuss|cover|go through|provide|hand)\b|"
    r"^[^.]{0,90}(?:Inc\.|Corp\.)?[^.]{0,60}\bis an? (?:leading|global|REIT|provider|holding company)\b"
)
_LOOKS_AHEAD = re.compile(r"\b(?:expects?|anticipates?|outlook|guidance (?:for|is|of))\b", re.I)
_RESULTS_TITLE = re.compile(
    r"(?!.*\b(?:date|preliminary|webcast|call|to (?:report|announce|release))\b)"
    r"(?=.*\b(?:quarter|Q[1-4]|year|half)\b).*\b(?:results|earnings)\b",
    re.I,
)


def signal_findings(company: Company, as_of: datetime) -> Findings:
    """Returns the company's stored signals as Findings, best first. `reading.read_pending` creates them."""
    signals = _candidates(company, as_of)
    if not signals:
        return Findings()
    reports = _reports_of_results(company, as_of)
    season = _season_start(reports)
    guidance = [
        signal for signal in signals if signal.topic == "guidance" and _is_own(signal) and signal.material
    ]
    fresh = fresh_since(as_of)
    facts = [
        replace(
            signal_fact(signal, company, _worth(signal, fresh, season)),
            earlier=bool(season and _when(signal) < season),
        )
        for signal in signals
        if not (_is_stale_guidance(signal, season, guidance) or _is_filler(signal, season))
    ]
    quarters = {report.period for report in reports if report.period}
    return Findings(_in_their_surroundings(_varied(facts), quarters))


def _candidates(company: Company, as_of: datetime) -> list[Signal]:
    """Returns the newest signals of each kind, so that many headlines cannot push out the last report."""
    documents = company.documents.filter(visible_at(as_of))
    latest_own = documents.filter(kind__in=Document.OWN_KINDS).aggregate(at=Max("published_at"))["at"]
    recent = documents.exclude(published_at__lt=(latest_own or as_of) - REACH)
    visible = (
        Signal.objects.filter(document__in=recent, company=company, superseded=False)
        .filter(change=None)  # A filing's changes reach the pool in words that say what changed.
        .select_related("document")
        .defer("document__text", "document__parts")
        .order_by(
            Coalesce("document__published_at", "document__fetched_at").desc(), "-importance", "start", "quote"
        )
    )
    computed, own = Q(reader=CODE), Q(document__kind__in=Document.OWN_KINDS)
    return [
        *visible.filter(own & ~computed)[:500],
        *visible.filter(~own & ~computed)[:200],
        *visible.filter(computed)[:60],
    ]


def _when(signal: Signal) -> datetime:
    return signal.document.published_at or signal.document.fetched_at


def _is_own(signal: Signal) -> bool:
    return signal.document.kind in Document.OWN_KINDS and signal.reader != CODE


def _reports_of_results(company: Company, as_of: datetime) -> list[Document]:
    """Returns the latest results releases, calls and periodic reports, newest first."""
    kinds = Q(form__in=PERIODIC_REPORTS) | Q(kind__in=(Document.Kind.RELEASE, Document.Kind.TRANSCRIPT))
    dated = company.documents.filter(kinds, published_at__lte=as_of).defer("text", "parts")
    return [
        document
        for document in dated.order_by("-published_at")[:60]
        if document.kind != Document.Kind.RELEASE or document.period or _RESULTS_TITLE.match(document.title)
    ]


def _season_start(reports: list[Document]) -> datetime | None:
    """Returns when the latest quarter's story began. A late annual report belongs to its release's story."""
    times = [(each.published_at, each.kind) for each in reports if each.published_at]
    if not times:
        return None
    latest = times[0][0]
    released = next((at for at, kind in times if kind == Document.Kind.RELEASE), latest)
    return min(latest - REPORTING_SEASON, released if latest - released <= RESULTS_DUE else latest)


def _is_stale_guidance(signal: Signal, season: datetime | None, guidance: list[Signal]) -> bool:
    """Whether the guidance's quarter has been reported, or the same measure has since been guided again."""
    if signal.topic != "guidance":
        return False
    if season and _when(signal) < season:
        return True
    measures = set(_GUIDED.findall(signal.quote.lower()))
    later = (
        set(_GUIDED.findall(other.quote.lower()))
        for other in guidance
        if other.document.published_at
        and _when(other) > _when(signal) + timedelta(days=3)
        and not other.document.form.startswith("10-")
    )
    return any(guided & measures or guided in ({"guidance"}, {"outlook"}) for guided in later)


def _is_filler(signal: Signal, season: datetime | None) -> bool:
    """Whether a quote only announces a topic or describes the company, or its figures are long superseded."""
    if signal.material and not (season and _when(signal) < season):
        return False
    is_superseded = season and signal.topic == "results" and _when(signal) < season - A_QUARTER
    return bool(is_superseded or (_SAYS_NOTHING.search(signal.quote) and not has_amount(signal.quote)))


def _in_their_surroundings(facts: list[Fact], quarters: set[date]) -> tuple[Fact, ...]:
    """Gives each quote the unit, period and subject that its document states elsewhere."""
    documents = Document.objects.in_bulk({fact.document_id for fact in facts})
    placed = []
    for fact in facts:
        document = documents[fact.document_id]
        if not (fact.span and document.needs_reading):
            placed.append(fact)
            continue
        found = surroundings(document.text, *fact.span, document.part_at(fact.span[0]).start)
        looks_ahead = fact.topic == "signal.guidance" or _LOOKS_AHEAD.search(f"{found.subject} {fact.text}")
        period = found.headings or (
            "" if looks_ahead else fact.period or _period_reported(document, quarters)
        )
        placed.append(
            replace(
                fact,
                unit=found.unit or fact.unit,
                period=period,
                subject=found.subject,
                segment=found.segment,
            )
        )
    return tuple(placed)


def _period_reported(document: Document, quarters: set[date]) -> str:
    """Returns the period of a call or a release that has none, from its title or other documents."""
    day = day_of(document)
    if not day or document.kind not in (Document.Kind.TRANSCRIPT, Document.Kind.RELEASE):
        return ""
    if not reports_results(document):
        return ""
    ended = [end for end in (*quarters, *dates_in(document.title)) if timedelta(0) < day - end <= RESULTS_DUE]
    return f"period ended {max(ended)}" if ended else ""


def _worth(signal: Signal, fresh: datetime, season: datetime | None) -> float:
    worth = signal.importance * (0.6 + 0.4 * signal.confidence)
    published = signal.document.published_at
    if published is None:
        return worth * 0.6
    if published >= fresh:
        return min(1.0, worth + 0.1 * signal.material)
    days = (fresh - published).days
    if not _is_own(signal):
        return worth * 0.85 * 0.5 ** (days / (120 if signal.reader == CODE else 21))
    # The latest quarter holds its value until the next. Of older ones, lawsuits and risks last longest.
    worth *= 0.9 * max(0.5, 0.5 ** (max(0, days - 100) / 365))
    if season and published < season:
        worth *= (0.4 if signal.topic in ("results", "capital", "product") else 0.65) * 0.5 ** (
            (season - published).days / 500
        )
    return worth


def doubt_about(signal: Signal) -> str:
    """Returns the label of grave news that only someone else vouches for. Other signals have none."""
    if signal.type == Signal.Type.ALLEGATION:
        return ALLEGATION
    if signal.document.kind in Document.OWN_KINDS or not signal.material:
        return ""
    if signal.importance < GRAVE or (
        signal.type == Signal.Type.FACT and signal.confidence >= HIGH_CONFIDENCE
    ):
        return ""
    return ALLEGATION if signal.direction <= 0 and signal.topic != Signal.Topic.DEAL else UNCONFIRMED


def signal_fact(signal: Signal, company: Company, worth: float) -> Fact:
    document = signal.document
    return Fact(
        topic=f"signal.{signal.topic}",
        text=quotable(signal.quote, document, company.name),
        source=", ".join(filter(None, [doubt_about(signal), source_of(document, signal.locator)])),
        date=day_of(document),
        materiality=worth,
        unit=signal.unit,
        period=signal.headings or ("" if signal.topic == "guidance" else period_of(document)),
        origin=origin_of(document, company),
        values={"confidence": signal.confidence},
        direction=signal.direction,
        document_id=document.pk,
        span=(signal.start, signal.end),
        kind=FactKind.QUOTE,
    )


def _varied(facts: list[Fact]) -> list[Fact]:
    """Picks facts greedily by score, penalizing those similar to the ones already picked."""
    chosen: list[Fact] = []
    alike: Counter[tuple[str, int]] = Counter()
    stories: Counter[str] = Counter()

    def worth(fact: Fact) -> float:
        return fact.materiality * CROWDING ** alike[fact.topic, fact.direction] * ECHO ** stories[fact.origin]

    # Worth only falls, so a fact need be weighed again only when it comes to the top.
    waiting = sorted((-fact.materiality, place, fact) for place, fact in enumerate(facts))
    while waiting and len(chosen) < MOST_FACTS:
        ranked, place, best = heappop(waiting)
        if worth(best) < -ranked:
            heappush(waiting, (-worth(best), place, best))
        elif worth(best) < LEAST_WORTH:
            break
        elif not any(_repeats(best, earlier) for earlier in chosen):
            chosen.append(replace(best, materiality=round(worth(best), 3)))
            alike[best.topic, best.direction] += 1
            stories[best.origin] += best.origin.startswith("story:")
    return chosen


def _repeats(fact: Fact, chosen: Fact) -> bool:
    # Two insiders' sales read alike, and are two facts.
    if fact.topic in ("signal.insider", "signal.ownership"):
        return fact.text == chosen.text
    return fact.direction * chosen.direction >= 0 and repeats(fact.text, chosen.text)
