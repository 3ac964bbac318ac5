"""Says what happened and how the price took it, in code's words or a document's in quotation marks."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from datetime import date, timedelta
from itertools import chain
from textwrap import shorten

from briefings.writing.case import Case
from briefings.writing.composition import Line, Section
from briefings.writing.points import measure_in
from debate.decisions.evidence import Item
from debate.decisions.offers import OFFER_KINDS
from research.events.event import Event
from research.financials.readers.prose.passages import figures_in_text
from research.financials.results import HEADLINE_MEASURES
from research.financials.wording import headline, statement
from research.text.dates import with_plain_dates
from research.text.measures import mentions
from research.text.periods import QUARTER
from research.text.wording import sentence

MOST_LINES = 3
MOST_QUOTES = 2
LONGEST_QUOTE = 240
LEAST_SHARE = 0.75
"""Of the last filed revenue, and of the largest quoted. A smaller amount is taken for a segment's."""
SAME_RESULTS = timedelta(days=7)
"""Figures published within this time of a release, call or report are that event's."""
RESULTS_EVENTS = ("event.earnings", "event.call", "event.report")
OTHER_FILINGS = ("event.filing", "event.red_flag")
HEADLINE = "results.headline"
GUIDANCE_CHANGE = "results.guidance_change"
REACTIONS = ("price.move", "price.extended")
# What follows the headline figures, in the order in which an analyst looks for it.
DETAILS = ("results.adjusted", "results.sector", "results.margins", "results.cash")

_LEGAL_FORM = re.compile(
    r"(?:,? (?:&|and|Inc|Incorporated|Corp|Corporation|Co|Company|Ltd|plc|N\.V|S\.A)\.?)+$", re.I
)


@dataclass(frozen=True)
class News:
    """The events of a debate, beside its pool."""

    name: str
    """As people say it: "Acme Sensors" for "Acme Sensors, Inc."."""
    events: Sequence[Item]
    """The most material first."""
    pool: Sequence[Item]
    today: date
    sessions: Mapping[str, date]
    """By an event's item, the first trading day whose close could reflect it, where that is known."""

    @classmethod
    def of(cls, case: Case) -> "News":
        name = _LEGAL_FORM.sub("", case.name) or case.name or case.ticker
        return cls(name, case.event_items, list(case.evidence.values()), case.today, case.sessions)

    @property
    def results_event(self) -> Item | None:
        """The release, the call or the report; or new figures, unless another filing is the news."""
        published = (item for topic in RESULTS_EVENTS for item in self.events if item.fact.topic == topic)
        has_other_news = any(item.fact.topic in OTHER_FILINGS or item.fact.event for item in self.events)
        figures = (item for item in self._about(HEADLINE) if item.new and not has_other_news)
        return next(chain(published, figures), None)

    @property
    def lacks_terms(self) -> bool:
        """Whether the news is a document's, and code knows too little of it to say what happened."""
        told = [item for item in self.events if item.fact.document_id]
        has_terms = any(item.fact.event and item.fact.event.terms for item in told)
        return bool(told) and not (has_terms or self.results_event or any(map(_is_red_flag, told)))

    def sections(self) -> list[Section]:
        """Returns the sections that state facts. The first line of the first is the briefing's lead."""
        fired = [self._plain(item) for item in self.events if item.fact.topic == "event.tripwire"]
        new = self._what_is_new()
        said = {item_id for line in new for item_id in line.evidence}
        guidance = [item for item in self._guidance() if item.id not in said]
        price = self._reaction(said)
        if not (fired or new) and any(item in self.events for item in self._about(*REACTIONS)):
            new, price = price[:1], price[1:]
        return [
            Section("tripwire", "Your tripwire", tuple(fired)),
            Section("new", "What is new", tuple(new)),
            Section("results", "Results", tuple(self._details())),
            Section("guidance", "Guidance", tuple(self._guidance_lines(guidance))),
            Section("price", "The price", tuple(price)),
        ]

    def _what_is_new(self) -> list[Line]:
        """A red flag or a takeover comes first, then results, then the rest. A day's results are one line."""
        results, guidance = self.results_event, self._guidance()[:MOST_LINES]
        events = [
            item
            for item in self.events
            if item.fact.topic not in ("event.tripwire", *REACTIONS, *RESULTS_EVENTS)
            and not (results and (_is_the_companys_figure(item) or item in guidance))
        ]
        lines = [self._event(item) for item in sorted(events, key=lambda item: not _outranks_results(item))]
        if results:
            lines.insert(sum(map(_outranks_results, events)), self._results(results))
        return lines[:MOST_LINES]

    def _results(self, event: Item) -> Line:
        """Leads with the whole company's figures or with none, since a segment's would pass for them."""
        for item in (*self._of_these_results(HEADLINE), *self._of_these_results("fundamentals.growth")):
            if figures := [each for each in item.fact.figures if each.measure in HEADLINE_MEASURES]:
                return Line(headline(self.name, figures), (item.id,))
        if totals := self._quoted_totals():
            return Line(f"{self.name} reported its results: {_quoted(totals[0])}", (event.id, totals[0].id))
        return self._plain(event)

    def _quoted_totals(self) -> list[Item]:
        """Returns the quotes of the whole company's revenue and EPS, for results that cannot be stated."""
        read = [
            (figure, item)
            for item in sorted(
                self._of_these_results("signal.results"), key=lambda item: -item.fact.materiality
            )
            if item.fact.is_quote and not (item.fact.segment or item.fact.subject)
            for figure in figures_in_text(item.fact.text, names=(self.name,))
            if not (figure.segment or figure.is_guidance) and figure.period.months in (None, QUARTER)
        ]
        revenues = [(figure.value, item) for figure, item in read if figure.measure == "revenue"]
        filed = next((item.fact.values["revenue"] for item in self.pool if "revenue" in item.fact.values), 0)
        least = LEAST_SHARE * max([filed, *(float(value) for value, _ in revenues)])
        revenue = [item for value, item in revenues if value >= least][:1]
        eps = [item for figure, item in read if figure.measure == "eps"]
        return revenue if any(item in eps for item in revenue) else [*revenue, *eps[:1]]

    def _event(self, event: Item) -> Line:
        """Returns an event's line. A filing's is followed by its most material words."""
        if event.fact.is_quote:
            return Line(f"{self.name}: {_quoted(event)}", (event.id,), note=_whose_words(event))
        if event.fact.event and event.fact.event.quotes:  # Its line has its terms or its words.
            return self._plain(event)
        quotes = [
            item
            for item in self._about("signal.")
            if item.new and item.fact.document_id == event.fact.document_id and item not in self.events
        ]
        if not (quotes and event.fact.topic.startswith("event.") and event.fact.document_id):
            return self._plain(event)
        best = max(quotes, key=lambda item: item.fact.materiality + 0.1 * item.has_figures)
        return Line(f"{event.fact.text} {_quoted(best)}", (event.id, best.id))

    def _details(self) -> list[Line]:
        """Returns the results beneath the headline: against expectations, then adjusted, sector and so on."""
        if not self._of_these_results(HEADLINE):
            totals = self._quoted_totals()
            others = [
                item
                for item in sorted(
                    self._of_these_results("signal.results"), key=lambda item: -item.fact.materiality
                )
                if item.has_figures and item not in totals and not _may_pass_for_the_total(item)
            ]
            return [self._stated(item) for item in [*totals[1:], *others][:MOST_QUOTES]]
        expected = [item for item in self._of_these_results("signal.results") if not item.fact.is_quote]
        details = [
            *_one_a_measure(expected)[:2],
            *(item for topic in DETAILS for item in self._of_these_results(topic)[:1]),
        ]
        return [self._detail(item) for item in details[:MOST_LINES]]

    def _detail(self, item: Item) -> Line:
        """The headline has named the company and the quarter, so a detail needs neither."""
        if item.fact.topic in DETAILS and item.fact.figures:
            return Line(sentence(statement(item.fact.figures[0])), (item.id,))
        return self._plain(item, in_brief=True)

    def _guidance(self) -> list[Item]:
        """Returns new guidance: code's reading of it if there is one, or else the company's own words."""
        read = [item for item in self._about("results.guidance") if item.new]
        said = filter(_is_the_companys_figure, self._about("signal.guidance"))
        # What a prospectus or a deal's release "expects" is no guidance on the business.
        deals = {
            item.fact.document_id for item in self.events if item.fact.event and _is_a_deal(item.fact.event)
        }
        quoted = [
            item
            for item in said
            if item.new and item.has_figures and (self.results_event or item.fact.document_id not in deals)
        ]
        read.sort(key=lambda item: (item.fact.topic != GUIDANCE_CHANGE, -item.fact.materiality))
        if not any(item.has_figures for item in read):
            read += sorted(quoted, key=lambda item: (not measure_in(item.fact.text), -item.fact.materiality))[
                :MOST_QUOTES
            ]
        return _one_a_measure(read)

    def _guidance_lines(self, guidance: Sequence[Item]) -> list[Line]:
        """A push shows the first line alone, so "guidance was raised" is joined to the first figure."""
        lines = [self._stated(item) for item in guidance]
        with_figures = next((at for at, item in enumerate(guidance) if item.has_figures), 0)
        if with_figures:
            figures = lines.pop(with_figures)
            lines[0] = Line(f"{lines[0].text} {figures.text}", lines[0].evidence + figures.evidence)
        return lines[:MOST_LINES]

    def _reaction(self, said: set[str]) -> list[Line]:
        """Returns the price's answer to the news: its first session, and any later move that is an event."""
        prices = sorted(self._about(*REACTIONS), key=_price_order)
        news = [item for item in self.events if item.fact.document_id]
        first = self.results_event or next(iter(news), None)
        session = first and (self.sessions.get(first.id) or first.fact.date)
        since = [
            item
            for item in prices
            if not session or item.fact.topic == "price.extended" or (item.fact.date or date.min) >= session
        ]
        if prices and not since:
            return [Line("No price since the news is known yet.")]
        own = [item for item in reversed(since) if item in self.events]
        shown = [*since[:1], *own] if session else own or since[-1:]
        # The cause and the news of the day matter only if there is no other news to explain it.
        lines = {item.id: self._plain(item, in_brief=bool(news)) for item in shown if item.id not in said}
        return list(lines.values())[:MOST_LINES]

    def _of_these_results(self, topic: str) -> list[Item]:
        event = self.results_event
        day = event and event.fact.date
        return [
            item
            for item in self._about(topic)
            if day and item.fact.date and abs(item.fact.date - day) <= SAME_RESULTS
            if not item.fact.is_quote or _is_the_companys_figure(item)
        ]

    def _about(self, *topics: str) -> list[Item]:
        return [item for item in self.pool if item.fact.topic.startswith(topics)]

    def _stated(self, item: Item) -> Line:
        return Line(_quoted(item), (item.id,)) if item.fact.is_quote else self._plain(item)

    def _plain(self, item: Item, *, in_brief: bool = False) -> Line:
        text = item.fact.core if in_brief and item.fact.core else item.fact.text
        return Line(with_plain_dates(text, self.today), (item.id,))


def _one_a_measure(items: Sequence[Item]) -> list[Item]:
    """Keeps the first item on each measure, so that revenue is not followed by its own growth rate."""
    first: dict[str, Item] = {}
    for item in items:
        first.setdefault(_measure(item) or item.id, item)
    return list(first.values())


def _measure(item: Item) -> str:
    if figures := item.fact.figures:
        return figures[0].definition.growth_of or figures[0].measure
    return measure_in(item.fact.text) if item.fact.is_quote else ""


def _may_pass_for_the_total(quote: Item) -> bool:
    return not quote.fact.segment and any(each.measure.key == "revenue" for each in mentions(quote.fact.text))


def _is_a_deal(event: Event) -> bool:
    return event.kind in (*OFFER_KINDS, "offering", "convertible")


def _outranks_results(event: Item) -> bool:
    return _is_red_flag(event) or bool(event.fact.event and event.fact.event.kind in OFFER_KINDS)


def _is_red_flag(event: Item) -> bool:
    return event.fact.topic == "event.red_flag"


def _is_the_companys_figure(item: Item) -> bool:
    """What others write of results or guidance is told as their words, never under the company's name."""
    is_a_figure = item.fact.topic in ("signal.results", "signal.guidance")
    return is_a_figure and not item.fact.origin.startswith("story:")


def _quoted(item: Item) -> str:
    about = item.fact.segment or item.fact.subject
    quote = f"“{shorten(item.fact.text, LONGEST_QUOTE, placeholder=' …')}”"
    return f"{about}: {quote}" if about else quote


def _whose_words(item: Item) -> str:
    return shorten(item.fact.source, 60, placeholder="…")


def _price_order(item: Item) -> tuple[bool, date]:
    return item.fact.topic == "price.extended", item.fact.date or date.min
