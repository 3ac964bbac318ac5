"""Reads stored documents into the plain values that the materiality rules take."""

from datetime import datetime, timedelta
from textwrap import shorten

from django.db.models import Exists, OuterRef, Prefetch, Q

from audit.base.days import new_york_day
from debate.decisions.materiality import LISTING_ITEM, Publication
from research.documents.announcements import headline_of, reports_results
from research.documents.citations import credit_of, origin_of, quotable
from research.documents.evidence import doubt_about, signal_fact
from research.documents.mentions import mentions
from research.documents.rules.events import PROSPECTUS, retells_its_history
from research.documents.rules.listing_notices import transfer_sentence
from research.documents.similarity import gist
from research.events.kinds import KINDS, PERIODIC_REPORTS
from research.financials.as_of import Figures, figures_as_of
from research.financials.card.card import results_card
from research.financials.figure import Guidance
from research.financials.guidance.changes import VERBS, all_guidance
from research.financials.results import HEADLINE_MEASURES
from research.financials.wording import short_label
from research.findings import GRAVE, Fact
from research.market import snapshots, types
from research.models import Company, Document, FigureReading, Signal, StatedEvent, WantedFiling
from research.models.documents import about
from research.text.amounts import Amount, Unit

A_YEAR = timedelta(days=400)
LONGEST_TITLE = 40
OLDEST_MARKET_VALUE = timedelta(days=100)


def publications(
    company: Company, since: datetime, as_of: datetime, *, with_figures: bool = False
) -> tuple[Publication, ...]:
    """Returns what was published about a company between two times. Unmarked press is left out.

    `with_figures` also works out each release's headline figures and changes of guidance, which is slower.
    """
    is_news = Q(type__in=(Signal.Type.FACT, Signal.Type.ALLEGATION)) | Q(importance__gte=GRAVE)
    marked = Signal.objects.filter(is_news, company=company, material=True, superseded=False)
    stated = StatedEvent.objects.filter(company=company, superseded=False)
    has_news = Exists(marked.filter(document=OuterRef("pk"))) | Exists(stated.filter(document=OuterRef("pk")))
    may_matter = Q(kind__in=Document.OWN_KINDS) | has_news
    documents = (
        Document.objects.filter(about(company), may_matter, published_at__range=(since, as_of))
        .defer("text", "parts")
        .prefetch_related(Prefetch("signals", marked.order_by("-importance", "id")))
        .prefetch_related(Prefetch("stated_events", stated.order_by("id")))
        .order_by("id")
    )
    return tuple(_publication(document, company, as_of, with_figures) for document in documents)


def unfetched_filings(company: Company, since: datetime, until: datetime) -> tuple[Publication, ...]:
    """Returns filings that the SEC lists but will not serve. Their form and items still say what happened."""
    wanted = WantedFiling.objects.filter(company=company, stored=False, accepted_at__range=(since, until))
    return tuple(
        Publication(
            key=f"story:{filing.accession}",
            document_id=None,
            kind=Document.Kind.FILING,
            title=f"The SEC's list of filings, {filing.form} {filing.accession}",
            origin=f"company:{company.ticker}",
            form=filing.form,
            items=tuple(filing.items),
            date=new_york_day(filing.accepted_at),
            at=filing.accepted_at,
        )
        for filing in wanted
    )


def has_document(company: Company, since: datetime, as_of: datetime) -> bool:
    return Document.objects.filter(about(company), published_at__range=(since, as_of)).exists()


def has_filing_record(company: Company, as_of: datetime) -> bool:
    filed = company.documents.filter(kind__in=[Document.Kind.FILING, Document.Kind.RELEASE])
    return filed.exclude(published_at__gt=as_of).exists()


def _publication(document: Document, company: Company, as_of: datetime, with_figures: bool) -> Publication:
    assert document.published_at
    # Articles in one story stay apart, since the second may reverse the first.
    together = document.story and document.kind in Document.OWN_KINDS
    signals, is_results = _news_in(document, company), reports_results(document)
    is_release = document.kind == Document.Kind.RELEASE
    has_headline = (
        is_release or document.kind == Document.Kind.TRANSCRIPT or document.form.startswith(PROSPECTUS)
    )
    figures = figures_as_of(company, document.published_at)  # Loaded only if it is asked for.
    events = tuple(row.value() for row in document.stated_events.all())
    is_weighed = any(KINDS[event.kind].large for event in events)
    return Publication(
        key=f"story:{document.story}" if together else f"document:{document.pk}",
        document_id=document.pk,
        kind=document.kind,
        title=quotable(document.title, document, company.name),
        origin=origin_of(document, company),
        form=document.form,
        items=tuple(document.items),
        date=new_york_day(document.published_at),
        marked=tuple(signal_fact(signal, company, signal.importance) for signal in signals),
        at=document.published_at,
        figures=_figures(document, figures) if with_figures and is_release and is_results else "",
        guidance=_guidance(document, figures) if with_figures else (),
        listing_move=transfer_sentence(document.text) if LISTING_ITEM in document.items else "",
        authority=document.authority,
        reports_results=is_results,
        headline=headline_of(document) if has_headline and not is_results else "",
        credit=_credit(document, company, is_results),
        unproven={
            quotable(signal.quote, document, company.name): label
            for signal in signals
            if (label := doubt_about(signal))
        },
        events=events,
        market_value=_market_value(company, document.published_at, as_of) if is_weighed else None,
    )


def _market_value(company: Company, published_at: datetime, as_of: datetime) -> Amount | None:
    """Prefers the value from before the news, so that a later price does not change an event's level."""
    for at in (published_at, as_of):
        latest = snapshots.latest(company, types.Quote, at, OLDEST_MARKET_VALUE)
        if latest and latest[1].market_cap:
            return Amount.of(latest[1].market_cap, Unit.MONEY, latest[1].currency)
    return None


def _credit(document: Document, company: Company, is_results: bool) -> str:
    """Returns whose words a document holds, or nothing where the company is known to have said them."""
    if document.kind not in Document.OWN_KINDS:
        title = shorten(quotable(document.title, document), LONGEST_TITLE, placeholder="…")
        # An event quotes the title itself.
        return credit_of(document) or ("a document that you added" if document.stated_events.all() else title)
    if not document.needs_reading:  # An insider's or a fund's filing, in code's words.
        return f"Form {document.form}" if document.form else document.publisher
    if document.form and not document.form.startswith(PROSPECTUS) and retells_its_history(document):
        # A bidder or a dissident files these too.
        filer = "" if document.publisher in ("", "SEC EDGAR") else f", filed by {document.publisher}"
        return f"Form {document.form}{filer}"
    if document.form or is_results:
        return ""
    # A bidder, an activist or a law firm issues releases about a company too.
    is_its_own = document.kind == Document.Kind.RELEASE and 0 in mentions(document.title, company)
    return "" if is_its_own else "press release" if document.kind == Document.Kind.RELEASE else "transcript"


def _figures(release: Document, figures: Figures) -> str:
    """Returns the release's headline figures as a clause: "reported revenue $412 million (down 11%)"."""
    card = results_card(figures)
    if not card.release or card.release.document_id != release.pk:
        return ""
    rows = filter(None, map(card.row, HEADLINE_MEASURES))
    stated = [
        f"{short_label(row.figure)} {row.value}{f' ({row.change})' if row.change else ''}" for row in rows
    ]
    return f"reported {' and '.join(stated)}" if card.row("revenue") else ""


def _guidance(document: Document, figures: Figures) -> tuple[tuple[Fact, str], ...]:
    """Returns the guidance that a document raises, cuts or withdraws, in words or only by its figures."""
    if not FigureReading.objects.filter(document=document).exists():
        return ()
    return tuple(
        (
            Fact(
                "signal.guidance",
                change.words,
                change.source.name,
                change.source.day,
                0.95 if change.direction < 0 else 0.9,
                origin=origin_of(document, figures.company),
                direction=change.direction,
                document_id=document.pk,
                span=(change.announcement or change.source).span,
            ),
            _changed(change),
        )
        for change in all_guidance(figures)
        if change.source.document_id == document.pk and change.is_change and change.is_weighty
    )


def _changed(change: Guidance) -> str:
    """Returns a clause of ours only where the earlier figure bears the change out. Any other is quoted."""
    return f"{VERBS[change.action]} its {change.label} guidance to {change.figure}" if change.previous else ""


def _news_in(document: Document, company: Company) -> list[Signal]:
    """Returns the marked signals, without those that a report carries over from the one before."""
    signals = list(document.signals.all())
    if signals and retells_its_history(document):
        return []
    if not (signals and document.published_at and document.form in PERIODIC_REPORTS):
        return signals
    earlier = Signal.objects.filter(
        company=company,
        superseded=False,
        document__form__in=PERIODIC_REPORTS,
        document__published_at__range=(document.published_at - A_YEAR, document.published_at),
    ).exclude(document=document)
    said = list(earlier.values_list("quote", flat=True))
    return [
        signal
        for signal in signals
        if signal.topic == Signal.Topic.RESULTS or not any(_restates(signal.quote, old) for old in said)
    ]


def _restates(quote: str, earlier: str) -> bool:
    """Whether a sentence has at most new dates and figures, and a word or so of its own."""
    words = gist(quote).words
    return len(words - gist(earlier).words) <= len(words) // 10
