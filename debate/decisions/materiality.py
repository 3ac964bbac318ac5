"""Which documents are events, and at what level. Pure rules, with no model."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from datetime import date, datetime
from functools import partial

from debate.decisions.event_levels import interrupts_from, share_of_value
from debate.decisions.events import RED_FLAG, Level, MaterialEvent, Sensitivity
from research.events.event import Event, Side, Stage
from research.events.kinds import FORMS, ITEMS, KINDS, NEVER, PERIODIC_REPORTS, RESULTS_ITEM, is_same_kind
from research.events.wording import clause, in_quotes, quoted
from research.findings import GRAVE, HIGH_CONFIDENCE, Fact
from research.parsed import Authority
from research.text.amounts import Amount

EXCEPTIONAL_TRADE = 0.8
"""The importance from which an insider's or a fund's trade interrupts."""
MINOR = 0.5
"""The most materiality of a typed event that does not interrupt."""
ANNOUNCEMENT, ALLEGATION, FILING, STAKE = "announcement", "allegation", "filing", "stake"
LISTING_ITEM, REMOVAL_FORM, SUCCESSOR_FORM = "3.01", "25-NSE", "8-K12B"
PRESS = ("news", "newsletter")
OF_A_PREDECESSOR = ("2.01", LISTING_ITEM, "3.03", "5.01")
"""A successor files these items for the company that it replaces, whose holders lose nothing."""


@dataclass(frozen=True)
class Publication:
    """What the rules need to know about one document."""

    key: str
    """Shared by a filing and its exhibits."""
    document_id: int | None
    kind: str
    title: str
    origin: str
    form: str
    items: tuple[str, ...]
    date: date
    marked: tuple[Fact, ...] = ()
    """Facts that the reader marked material, the most important first."""
    at: datetime | None = None
    figures: str = ""
    """A release's headline figures as a clause, written by code."""
    guidance: tuple[tuple[Fact, str], ...] = ()
    """Each weighty change of guidance that code found in it: the quote, and our clause if it has one."""
    listing_move: str = ""
    """The sentence in which its item 3.01 reports a move to another exchange, not a delisting."""
    authority: Authority = Authority.SEC
    reports_results: bool = False
    """It is a release or a call with the SEC's item, or the period's figures, to show for it."""
    headline: str = ""
    """The own headline of any other release, call or prospectus."""
    credit: str = ""
    """Where its words came from. Empty if they are known to be the company's."""
    unproven: Mapping[str, str] = field(default_factory=dict)
    """By a marked fact's text: "an allegation" or "an unconfirmed report"."""
    events: tuple[Event, ...] = ()
    """What its structure, a model or the rules found in it."""
    market_value: Amount | None = None
    """The company's, if one of its events is weighed by its size."""


def red_flags(form: str, items: Sequence[str]) -> tuple[str, ...]:
    """Returns the red flags that a filing's form and item numbers alone show."""
    filed = FORMS.get(form.removesuffix("/A"))
    if filed and filed.flag and form != REMOVAL_FORM:
        return (filed.flag,)
    return tuple(ITEMS[item].flag for item in _listed_items(form, items) if ITEMS[item].flag)


def _listed_items(form: str, items: Sequence[str]) -> list[str]:
    passed_over = OF_A_PREDECESSOR if form.startswith(SUCCESSOR_FORM) else ()
    return [item for item in items if item in ITEMS and item not in passed_over]


def publication_events(
    company: str, publications: Sequence[Publication], sensitivity: Sensitivity
) -> tuple[MaterialEvent, ...]:
    """Returns the events in some documents, each at the level that it has by itself.

    A filing and its exhibits give one event under their key. What else is grave in them, such as a finance
    chief who leaves on results day, follows under a key of its own.
    """
    sources: dict[str, list[MaterialEvent]] = {}
    for publication in publications:
        marked = list(_by_reader(publication, sensitivity))
        typed = list(_by_kind(company, publication, sensitivity, marked))
        found = [
            *_by_form(company, publication, sensitivity),
            *typed,
            *_by_headline(company, publication, sensitivity, marked),
            *(event for event in marked if not _is_covered(event, typed, publication)),
        ]
        sources.setdefault(publication.key, []).extend(
            replace(event, authority=publication.authority) for event in found
        )
    return tuple(event for found in sources.values() if found for event in _distinct(found))


def options_events(market: Sequence[Fact], sensitivity: Sensitivity) -> tuple[MaterialEvent, ...]:
    level, headline = sensitivity.level(Sensitivity.HIGH), "had unusual options activity"
    return tuple(
        MaterialEvent(f"options:{fact.date}", "options", 0.4, fact, level, headline=headline)
        for fact in market
        if fact.topic == "options.unusual" and fact.date
    )


def _distinct(found: list[MaterialEvent]) -> list[MaterialEvent]:
    """Picks one source's main event, and one of each other kind that is grave."""

    def rank(event: MaterialEvent) -> tuple[bool, bool, bool, bool, bool, int, float, int]:
        typed = event.fact.event
        return (
            event.kind != RED_FLAG,
            event.kind not in ("earnings", "call"),
            not (typed and event.interrupts),
            event.kind != ANNOUNCEMENT,
            not event.interrupts,
            -len(typed.terms) if typed else 1,
            -event.materiality,
            -len(event.headline),  # Of an 8-K and its release, the one with the figures.
        )

    if typed := [event for event in found if event.fact.event]:
        # It says what an item or a headline only hints at, and a quote on its topic says no more.
        is_loud = any(event.interrupts for event in typed)
        topics = {topic for event in typed if event.interrupts for topic in KINDS[event.kind].topics}
        hints = (FILING, ANNOUNCEMENT)
        found = [
            event
            for event in found
            if event.fact.event
            or not (event.kind in topics or (event.kind in hints and (is_loud or not event.interrupts)))
        ]
    main, *others = sorted(found, key=rank)
    extra: dict[str, MaterialEvent] = {}
    for event in others:
        is_grave = event.materiality >= GRAVE or (not event.is_quoted and event.interrupts)
        if main.kind == ANNOUNCEMENT and not (main.interrupts or extra):
            is_grave = event.interrupts  # A bland headline must not hide what stands beneath it.
        restates_the_flag = main.kind == RED_FLAG and event.kind in ("risk", "distress")
        is_told = any(is_same_kind(event.kind, kind) for kind in (main.kind, "results", *extra))
        if is_grave and not is_told and not restates_the_flag:
            adds_figures = event.kind == "guidance" and main.interrupts and is_same_kind(main.kind, "update")
            level = Level.MENTION if adds_figures else event.level
            extra[event.kind] = replace(event, key=f"{event.key}:{event.kind}", level=level)
    return [main, *extra.values()]


def _by_form(company: str, publication: Publication, sensitivity: Sensitivity) -> Iterator[MaterialEvent]:
    event = partial(_deed, company, publication, sensitivity)
    items = _listed_items(publication.form, publication.items)
    if publication.listing_move and LISTING_ITEM in items:
        items.remove(LISTING_ITEM)
        deed = f"filed an 8-K on its listing (Item {LISTING_ITEM}): {in_quotes(publication.listing_move)}"
        yield event(FILING, 0.3, deed, Sensitivity.HIGH)
    if flag := _red_flag(publication, items):
        yield replace(event(RED_FLAG, 1.0, flag[0], Sensitivity.LOW), flags=flag[1])
    yield from _of_results(company, publication, sensitivity)
    yield from _by_name_of_form(company, publication, sensitivity)
    if others := [ITEMS[item] for item in items if not ITEMS[item].flag]:
        gravest = min((Sensitivity(item.interrupts) for item in others), key=list(Sensitivity).index)
        materiality = max(item.materiality for item in others)
        meanings = " and ".join(item.says for item in others)
        yield event(FILING, materiality, f"filed an 8-K reporting {meanings}", gravest)


def _by_name_of_form(
    company: str, publication: Publication, sensitivity: Sensitivity
) -> Iterator[MaterialEvent]:
    """Yields what a schedule or a proxy shows by its name, unless its structure or a model tells more."""
    form = publication.form
    filed = FORMS.get(form.removesuffix("/A"))
    if not filed or filed.flag:
        return
    if any(
        clause(each) and (each.is_news or each.kind in (filed.kind, STAKE)) for each in publication.events
    ):
        return
    deed = f"{filed.says} ({publication.credit or f'Form {form}'})"
    telling = [event for event in publication.events if KINDS[event.kind].interrupts != NEVER]
    if telling and telling[0].quotes:
        deed += f": {quoted(telling[0])}"
    adds_little = form.endswith("/A") and not any(event.is_news for event in telling)
    lowest = Sensitivity.HIGH if adds_little else Sensitivity(filed.interrupts)
    told = _deed(company, publication, sensitivity, filed.kind, filed.materiality, deed, lowest)
    if filed.kind != FILING:
        shown = Event(filed.kind, Stage(filed.stage), Side.TARGET, is_stated=True, is_own=True)
        typed = next((event for event in telling if event.kind == filed.kind), shown)
        told = replace(told, fact=replace(told.fact, event=typed))
    yield told


def _by_kind(
    company: str, publication: Publication, sensitivity: Sensitivity, marked: Sequence[MaterialEvent]
) -> Iterator[MaterialEvent]:
    """Yields the typed events that are news. A routine one is left to its headline or its item."""
    is_a_schedule = publication.form.removesuffix("/A") in FORMS and not publication.items
    for event in publication.events:
        kind, ours = KINDS[event.kind], clause(event) if event.is_own else ""
        if kind.interrupts == NEVER or not (ours if is_a_schedule else event.is_news):
            continue
        level = sensitivity.level(interrupts_from(event, publication.market_value))
        is_marked = any(each.interrupts and each.kind in kind.topics for each in marked)
        if is_marked and share_of_value(event, publication.market_value) is None:
            level = Level.INTERRUPT
        if publication.kind in PRESS and not (
            level == Level.INTERRUPT and (marked or kind.interrupts == "low")
        ):
            continue  # The press retells much, so all but the gravest kinds must be marked as well.
        brief = event if level == Level.INTERRUPT else replace(event, quotes=event.quotes[:1])
        told = ours or _credited(brief, publication)
        materiality = kind.materiality if level == Level.INTERRUPT else min(kind.materiality, MINOR)
        fact = Fact(
            topic=f"event.{kind.key}",
            text=_sentence(company, told) if ours else f"{company}: {told}",
            source=publication.title,
            date=publication.date,
            materiality=materiality,
            origin=publication.origin,
            direction=event.direction,
            document_id=publication.document_id,
            span=event.quotes[0].span if event.quotes else None,
            event=event,
        )
        yield MaterialEvent(publication.key, kind.key, materiality, fact, level, publication.at, told)


def _credited(event: Event, publication: Publication) -> str:
    """Returns the event in its document's words, with whose they are and whether they are proven."""
    told = f"{quoted(event)} ({publication.credit})" if publication.credit else quoted(event)
    if event.kind == ALLEGATION:
        return f"an allegation: {told}"
    is_a_rumour = event.is_stated and event.stage == Stage.REPORTED and KINDS[event.kind].has_stages
    return f"an unconfirmed report: {told}" if is_a_rumour and not event.is_own else told


def _is_covered(marked: MaterialEvent, typed: Sequence[MaterialEvent], publication: Publication) -> bool:
    """Whether a typed event tells what a marked quote does, or shows it to be small or old news."""
    quoted_loudly = (each.fact.text for each in typed if each.interrupts)
    if marked.kind != "guidance" and any(marked.fact.text in line for line in quoted_loudly):
        return True
    return any(
        marked.kind in (event.kind, *KINDS[event.kind].topics)
        and (event.is_news or event.is_stated)
        and (marked.materiality < GRAVE or event.kind == "solicitation")
        for event in publication.events
    )


def _of_results(company: str, publication: Publication, sensitivity: Sensitivity) -> Iterator[MaterialEvent]:
    event, form = partial(_deed, company, publication, sensitivity), publication.form
    stated = [fact for fact in publication.marked if fact.topic == "signal.results"]
    if RESULTS_ITEM in publication.items or (publication.kind == "release" and publication.reports_results):
        results = event("earnings", 0.9, "published its results", Sensitivity.LOW)
        said = f", and said {in_quotes(stated[0].text)}" if stated else ""
        yield replace(results, headline=publication.figures or results.headline + said)
    elif publication.kind == "transcript" and publication.reports_results:
        yield event("call", 0.8, "held its earnings call", Sensitivity.LOW)
    elif form in PERIODIC_REPORTS:
        # Some companies publish no release. Where there was one, the story makes this a mention.
        deed = f"filed its {PERIODIC_REPORTS[form]} report (Form {form})"
        yield event("report", 0.7, deed, Sensitivity.LOW if stated else Sensitivity.HIGH)


def _deed(
    company: str,
    publication: Publication,
    sensitivity: Sensitivity,
    kind: str,
    materiality: float,
    deed: str,
    lowest: Sensitivity,
) -> MaterialEvent:
    """Returns the event that the company did something, in our own words."""
    fact = Fact(
        topic=f"event.{kind}",
        text=_sentence(company, deed),
        source=publication.title,
        date=publication.date,
        materiality=materiality,
        origin=publication.origin,
        direction=-1 if kind == RED_FLAG else 0,
        document_id=publication.document_id,
    )
    level = sensitivity.level(lowest)
    return MaterialEvent(publication.key, kind, materiality, fact, level, publication.at, deed)


def _sentence(company: str, deed: str) -> str:
    return f"{company} {deed}" if deed.rstrip("”’\"'").endswith((".", "?", "!")) else f"{company} {deed}."


def _by_headline(
    company: str, publication: Publication, sensitivity: Sensitivity, marked: Sequence[MaterialEvent]
) -> Iterator[MaterialEvent]:
    """Yields the mention that any release gets, whatever else is found in it."""
    if not publication.headline or any(publication.headline == event.fact.text for event in marked):
        return
    materiality, lowest = 0.3, None
    # Figures beneath a headline that we cannot place may be results after all, so they are not left quiet.
    if any(fact.topic == "signal.results" and fact.materiality >= GRAVE for fact in publication.marked):
        materiality, lowest = GRAVE, Sensitivity.LOW
    quote = f"“{publication.headline}”"
    fact = Fact(
        topic=f"event.{ANNOUNCEMENT}",
        text=f"{company}: {quote}",
        source=publication.title,
        date=publication.date,
        materiality=materiality,
        origin=publication.origin,
        document_id=publication.document_id,
    )
    level = sensitivity.level(lowest)
    yield MaterialEvent(publication.key, ANNOUNCEMENT, materiality, fact, level, publication.at, quote)


def _red_flag(publication: Publication, items: Sequence[str]) -> tuple[str, tuple[str, ...]] | None:
    """Returns what the company did and the flags' names, if the form shows any."""
    form = publication.form
    # Most removals are of bonds that fell due. The parser marks those that are the stock itself.
    if form == REMOVAL_FORM and publication.marked:
        return f"{FORMS[form].says} (Form {form})", (FORMS[form].flag,)
    if not (flags := tuple(sorted(set(red_flags(form, items))))):
        return None
    if meanings := [f"{ITEMS[item].says} (Item {item})" for item in items if ITEMS[item].flag]:
        return f"filed an {form or '8-K'} reporting {' and '.join(meanings)}", flags
    return f"{FORMS[form.removesuffix('/A')].says} (Form {form})", flags


def _by_reader(publication: Publication, sensitivity: Sensitivity) -> Iterator[MaterialEvent]:
    has_item = any(item in ITEMS for item in publication.items)
    for fact, ours in publication.guidance:
        told = ours or _quoted(fact, publication)
        yield MaterialEvent(
            publication.key, "guidance", fact.materiality, fact, at=publication.at, headline=told
        )
    covered = {"results"} if publication.form in PERIODIC_REPORTS or publication.headline else set()
    if publication.guidance:
        covered.add("guidance")
    if publication.listing_move:
        covered.add("risk")  # The item's own title speaks of delisting.
    for fact in publication.marked:
        kind = fact.topic.removeprefix("signal.")
        is_unsure = fact.values["confidence"] < HIGH_CONFIDENCE and fact.materiality < GRAVE
        told = _quoted(fact, publication)
        if label := publication.unproven.get(fact.text):
            kind, told = ALLEGATION, f"{label}: {told}"
        elif is_unsure or kind in covered:
            continue
        level = sensitivity.level(_marked_interrupts_from(kind, fact.materiality))
        yield MaterialEvent(
            publication.key,
            kind,
            fact.materiality,
            fact,
            level,
            publication.at,
            told,
            has_item=has_item,
        )


def _quoted(fact: Fact, publication: Publication) -> str:
    """Returns a document's words, with whose they are."""
    quote = in_quotes(fact.text)
    return f"{quote} ({publication.credit})" if publication.credit else f"said {quote}"


def _marked_interrupts_from(kind: str, importance: float) -> Sensitivity:
    if kind in ("insider", "ownership"):
        return Sensitivity.NORMAL if importance >= EXCEPTIONAL_TRADE else Sensitivity.HIGH
    return Sensitivity.LOW if importance >= GRAVE or kind == "results" else Sensitivity.NORMAL
