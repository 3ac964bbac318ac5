"""Finds a holding's events, starting where each of its sources was last read."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from datetime import date, datetime, timedelta

from django.db import transaction

from audit.base.days import new_york_day
from debate.decisions.events import RED_FLAG, Level, MaterialEvent
from debate.decisions.materiality import ANNOUNCEMENT, options_events, publication_events
from debate.decisions.stories import FOLLOWS_RESULTS, place
from debate.inputs.attention import sensitivity_of
from debate.inputs.event_rows import events_to_triage, preview, store_events
from debate.inputs.price_events import portfolio_events, price_events
from debate.inputs.publications import publications, unfetched_filings
from debate.models import HoldingEvent, Watch
from research.findings import Findings
from research.market.prices import last_close
from research.models import Company, Document, Holding
from research.trading_days import fresh_since, last_closed_day, shift

LATE_DOCUMENTS = timedelta(days=30)
"""A feed may deliver, and a model may read, this long after a document was published."""
LATE_PRICES = 3
"""Trading days within which a close may still be corrected."""
STORY_SO_FAR = max(FOLLOWS_RESULTS.values())


@dataclass(frozen=True)
class SearchRange:
    """How far back a look searches."""

    documents: datetime
    prices: date
    watch: Watch | None = None
    """None for a past date or a company that is not held. Nothing is stored then."""


def search_range(company: Company, as_of: datetime, *, historical: bool = False) -> SearchRange:
    """Returns where the search starts. It changes nothing: a first look gets an unsaved watch."""
    holding = None if historical else Holding.objects.select_related("watch").filter(company=company).first()
    if holding is None:
        since = fresh_since(as_of)
        return SearchRange(since, new_york_day(since))
    return _reach(getattr(holding, "watch", None) or _new_watch(holding, holding.added_at), as_of)


def store_new_events(
    company: Company,
    reach: SearchRange,
    findings: Findings,
    crossings: Sequence[MaterialEvent],
    as_of: datetime,
    *,
    documents_read: bool,
) -> tuple[MaterialEvent, ...]:
    """Stores what a look found, moves the holding's watch on, and returns the events for triage."""
    sensitivity = sensitivity_of(company)
    documents = document_events(company, reach.documents, as_of, with_figures=True)
    found = [
        *crossings,
        *_with_rereadings_quiet(documents, reach.watch, as_of),
        *price_events(company, reach.prices, as_of, sensitivity),
        *(event for event in options_events(findings.facts, sensitivity) if event.day >= reach.prices),
    ]
    if reach.watch is None:
        placed = place(found, place(_earlier_results(company, reach.documents)))
        return tuple(sorted((e for e in placed if e.interrupts), key=lambda e: (-e.materiality, e.key)))
    close = last_close(company, as_of)
    with transaction.atomic():
        if watch := _saved(reach.watch, company, as_of):
            store_events(company, found, as_of)
            Watch.objects.filter(pk=watch.pk).update(
                documents_to=as_of if documents_read else watch.documents_to,
                prices_to=close.date if close else watch.prices_to,
            )
    return events_to_triage(company, as_of)


def document_events(
    company: Company, since: datetime, as_of: datetime, *, with_figures: bool = False
) -> tuple[MaterialEvent, ...]:
    # A fund has no company news: a suit against its sponsor says nothing about what it holds.
    if company.is_fund:
        return ()
    found = publications(company, since, as_of, with_figures=with_figures)
    # While such a filing is fresh its holding is "not checked", and its text may yet arrive.
    found += unfetched_filings(company, since, fresh_since(as_of))
    return publication_events(company.name or company.ticker, found, sensitivity_of(company))


def waiting_events(company: Company, at: datetime, *, historical: bool) -> tuple[MaterialEvent, ...]:
    """Returns the interruptions that a look would start from, by what is stored. It changes nothing."""
    reach = search_range(company, at, historical=historical)
    found = _with_rereadings_quiet(document_events(company, reach.documents, at), reach.watch, at)
    # Only its text shows whether a routine item is the finance chief leaving, so an unread one gets a look.
    routine = (each for each in found if each.kind in ("filing", ANNOUNCEMENT) and not each.interrupts)
    filings = [each.fact.document_id or 0 for each in routine]
    unread = Document.objects.filter(pk__in=filings, needs_reading=True).exclude(readings__company=company)
    unsure = set(unread.values_list("pk", flat=True))
    found = tuple(
        replace(event, level=Level.INTERRUPT) if event.fact.document_id in unsure else event
        for event in found
    )
    if reach.watch is None:
        return tuple(event for event in place(found) if event.interrupts)
    return events_to_triage(company, at) + preview(company, found)


@transaction.atomic
def take_in_red_flags(company: Company, now: datetime) -> None:
    """Stores the red flags among the stored filings, which need no reading and so no look."""
    reach = search_range(company, now)
    flags = [event for event in document_events(company, reach.documents, now) if event.kind == RED_FLAG]
    if flags and reach.watch and _saved(reach.watch, company, now):
        store_events(company, flags, now)


def take_in_portfolio_events(now: datetime) -> None:
    """Stores any large fall of the whole portfolio. Call it when every holding's prices were just fetched."""
    if not (first := Holding.objects.order_by("added_at").first()):
        return
    watch = Watch.objects.filter(holding=None).first() or _new_watch(None, first.added_at)
    since = max(_reach(watch, now).prices, new_york_day(fresh_since(min(first.added_at, now))))
    found = portfolio_events(since, now, sensitivity_of(None))
    # As far as the prices reach: days that Yahoo did not serve are still to be seen.
    seen = Watch.objects.exclude(holding=None).order_by("prices_to").values_list("prices_to", flat=True)
    prices_to = seen[len(seen) // 2] if seen else watch.prices_to
    with transaction.atomic():
        store_events(None, found, now)
        Watch.objects.update_or_create(
            holding=None, defaults={"since": watch.since, "documents_to": now, "prices_to": prices_to}
        )


def _with_rereadings_quiet(
    found: Sequence[MaterialEvent], watch: Watch | None, now: datetime
) -> tuple[MaterialEvent, ...]:
    """Makes a mention of what an upgrade's rules find in a document that an earlier look had."""

    def was_looked_at(event: MaterialEvent) -> bool:
        is_old_guidance = event.kind == "guidance" and event.time < fresh_since(now)
        is_reread = is_old_guidance or (event.fact.event and event.fact.event.is_reread)
        if not (watch and watch.pk and event.interrupts and is_reread):
            return False
        stored_by_then = Document.objects.filter(fetched_at__lte=watch.documents_to)
        return stored_by_then.filter(pk=event.fact.document_id or 0).exists()

    return tuple(replace(event, level=Level.MENTION) if was_looked_at(event) else event for event in found)


def _new_watch(holding: Holding | None, added_at: datetime) -> Watch:
    """Returns a watch from three trading days before `added_at`: what is that recent is still news."""
    since = fresh_since(added_at)
    return Watch(holding=holding, since=since, documents_to=since, prices_to=new_york_day(since))


def _reach(watch: Watch, as_of: datetime) -> SearchRange:
    since = min(watch.since, fresh_since(as_of))  # The clock may have been set back.
    documents = max(since, min(watch.documents_to, as_of) - LATE_DOCUMENTS)
    prices = max(new_york_day(since), shift(min(watch.prices_to, last_closed_day(as_of)), -LATE_PRICES))
    return SearchRange(documents, prices, watch)


def _saved(watch: Watch, company: Company, now: datetime) -> Watch | None:
    """Returns the stored watch, starting it if need be, or None if the holding has just been removed."""
    if stored := Watch.objects.filter(holding__company=company).first():
        return stored
    if Holding.objects.filter(company=company).values_list("pk", flat=True).first() != watch.holding_id:
        return None
    watch.since = min(watch.since, fresh_since(now))
    watch.save()
    # Left over from an earlier time in the portfolio.
    company.events.filter(at__lt=watch.since, set_aside="", read_at=None).update(
        set_aside=HoldingEvent.SetAside.BACKGROUND
    )
    store_events(company, _earlier_results(company, watch.since), now, background=True)
    return watch


def _earlier_results(company: Company, since: datetime) -> list[MaterialEvent]:
    """Returns the results from just before `since`, so that a later call or report joins their story."""
    earlier = document_events(company, since - STORY_SO_FAR, since - timedelta(microseconds=1))
    return [event for event in earlier if event.kind == "earnings"]
