"""Which events are material: worth a debate by themselves. Pure rules, with no model."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import date

from research.findings import Fact

MOVE_SIGMAS = 2.0
HIGH_CONFIDENCE = 0.8

# An 8-K item: how material it is, and what it means. The other items are left to the reader.
SUBSTANTIVE_ITEMS = {
    "1.01": (0.6, "a material agreement"),
    "1.02": (0.6, "the end of a material agreement"),
    "1.03": (1.0, "bankruptcy or receivership"),
    "1.05": (0.8, "a cybersecurity incident"),
    "2.01": (0.7, "an acquisition or disposal"),
    "2.02": (0.9, "results of operations"),
    "2.03": (0.4, "new debt"),
    "2.04": (0.9, "a debt falling due early"),
    "2.05": (0.6, "restructuring costs"),
    "2.06": (0.8, "a material impairment"),
    "3.01": (1.0, "a delisting notice"),
    "3.02": (0.5, "an unregistered sale of shares"),
    "3.03": (0.5, "a change to shareholders' rights"),
    "4.01": (1.0, "a change of auditor"),
    "4.02": (1.0, "that past financial statements cannot be relied on"),
    "5.01": (0.9, "a change of control"),
    "5.02": (0.6, "a change in officers, directors or their pay"),
}
RED_FLAG_ITEMS = {"1.03": "bankruptcy", "3.01": "delisting", "4.01": "auditor change", "4.02": "restatement"}
RED_FLAG_FORMS = {
    "NT 10-K": "late filing",
    "NT 10-Q": "late filing",
    "NT 20-F": "late filing",
}
PERIODIC_REPORTS = {"10-K": "annual", "20-F": "annual", "40-F": "annual", "10-Q": "quarterly"}


@dataclass(frozen=True)
class MaterialEvent:
    key: str
    """The same whenever this event is met again, so that it is debated once."""
    kind: str
    materiality: float
    fact: Fact
    """The evidence that it happened."""


@dataclass(frozen=True)
class Publication:
    """What the rules need to know about one fresh document."""

    key: str
    document_id: int
    kind: str
    title: str
    origin: str
    form: str
    items: tuple[str, ...]
    date: date
    marked: tuple[Fact, ...] = ()
    """Facts that the reader marked material, the most important first."""


def red_flags(form: str, items: Sequence[str]) -> tuple[str, ...]:
    """Returns the red flags that a filing's form and item numbers alone show."""
    form = form.removesuffix("/A")
    if form in RED_FLAG_FORMS:
        return (RED_FLAG_FORMS[form],)
    return tuple(RED_FLAG_ITEMS[item] for item in items if item in RED_FLAG_ITEMS)


def material_events(
    company: str, publications: Sequence[Publication], market: Sequence[Fact], since: date
) -> tuple[MaterialEvent, ...]:
    """One event for each key, the most material first."""
    found = [_publication_event(company, publication) for publication in publications]
    found += [_market_event(fact) for fact in market if fact.date and fact.date >= since]
    events: dict[str, MaterialEvent] = {}
    for event in sorted(filter(None, found), key=lambda event: (-event.materiality, event.key)):
        events.setdefault(event.key, event)
    return tuple(events.values())


def _market_event(fact: Fact) -> MaterialEvent | None:
    sigmas = abs(fact.values.get("move_sigma", 0))
    if fact.topic == "price.move" and sigmas > MOVE_SIGMAS:
        return MaterialEvent(f"move:{fact.date}", "price_move", min(1.0, 0.3 + sigmas / 10), fact)
    if fact.topic == "options.unusual":
        return MaterialEvent(f"options:{fact.date}", "options", 0.4, fact)
    return None


def _publication_event(company: str, publication: Publication) -> MaterialEvent | None:
    if by_form := _by_form(publication):
        kind, materiality, deed = by_form
        fact = Fact(
            topic=f"event.{kind}",
            text=f"{company} {deed}.",
            source=publication.title,
            date=publication.date,
            materiality=materiality,
            origin=publication.origin,
            direction=-1 if kind == "red_flag" else 0,
            document_id=publication.document_id,
        )
        return MaterialEvent(publication.key, kind, materiality, fact)
    for fact in publication.marked:
        if fact.values["confidence"] >= HIGH_CONFIDENCE:
            return MaterialEvent(publication.key, fact.topic.removeprefix("signal."), fact.materiality, fact)
    return None


def _by_form(publication: Publication) -> tuple[str, float, str] | None:
    form = publication.form
    flagged = red_flags(form, publication.items)
    if publication.kind == "release" and not flagged:
        return "earnings", 0.9, "published its results"
    if items := [SUBSTANTIVE_ITEMS[item] for item in publication.items if item in SUBSTANTIVE_ITEMS]:
        meanings = " and ".join(meaning for _, meaning in items)
        return "red_flag" if flagged else "filing", max(items)[0], f"filed an 8-K reporting {meanings}"
    if flagged:
        return "red_flag", 1.0, f"told the SEC that a report will be late (Form {form})"
    if form in PERIODIC_REPORTS:
        return "report", 0.7, f"filed its {PERIODIC_REPORTS[form]} report (Form {form})"
    if publication.kind == "transcript":
        return "earnings", 0.8, "held its earnings call"
    return None
