"""Rates the sentences that state a release's or a call's own figures, so that the company's totals lead."""

from collections import defaultdict
from collections.abc import Iterator

from research.financials.figure import Basis, Figure, Guidance
from research.financials.readers.prose.passages import announcements_in, figures_in_text
from research.financials.readers.prose.scope import segments_named
from research.models import Company, Document
from research.parsed import Part
from research.text.measures import REPORTED, family, in_unit, mentions
from research.text.periods import OTHER
from research.text.ranges import amounts_in
from research.text.sentences import Span

MATERIAL = 0.7
"""The least materiality of a measure whose figure is news by itself."""
REPEATED = 0.7
"""The most importance of a sentence whose measures better ones have already given."""


def headline_figures(document: Document, company: Company) -> dict[Span, list[Figure]]:
    """Returns the whole company's figures by the sentence or row that states them."""
    if document.kind not in (Document.Kind.RELEASE, Document.Kind.TRANSCRIPT):
        return {}
    parts = [Part(**part) for part in document.parts]
    found = defaultdict(list)
    names = (company.name, company.ticker)
    guessed = (each for said in announcements_in(document.text, parts, names) for each in _guesses(said))
    for figure in (*figures_in_text(document.text, parts, names), *guessed):
        if figure.source.span and not figure.segment and figure.measure in REPORTED:
            found[figure.source.span].append(figure)
    return found


def _guesses(said: Guidance) -> Iterator[Figure]:
    """Pairs each measure with the range after it. That only ranks a quote, and is never stated."""
    quote = said.source.quote
    ranges, of_segments = [each for each in amounts_in(quote) if each.amount.is_range], segments_named(quote)
    for named in mentions(quote):
        phrase = next((each for each in ranges if 0 <= each.start - named.end < 80), None)
        measure = phrase and in_unit(named.measure, phrase.amount.unit)
        if phrase and measure and family(measure.key) not in of_segments:
            yield Figure(measure.key, said.period or OTHER, phrase.amount, said.source, is_guidance=True)


def importances(figures: dict[Span, list[Figure]]) -> dict[Span, float]:
    """Rates each sentence by the weightiest figure that it adds, with a little more for each other one."""
    rated: dict[Span, float] = {}
    told: set[tuple[object, ...]] = set()
    for span in sorted(figures, key=lambda span: -_importance(figures[span])):
        new = [figure for figure in figures[span] if _subject(figure) not in told]
        rated[span] = _importance(new) if new else min(REPEATED, _importance(figures[span]))
        told.update(map(_subject, new))
    return rated


def is_material(figures: list[Figure]) -> bool:
    return any(REPORTED[figure.measure].materiality >= MATERIAL for figure in figures)


def _subject(figure: Figure) -> tuple[object, ...]:
    """A measure's growth adds little to its level, but the year's figure does add to the quarter's."""
    measure = figure.measure if figure.is_guidance else family(figure.measure)
    return figure.is_guidance, measure, figure.basis == Basis.ADJUSTED, figure.period.is_year


def _importance(figures: list[Figure]) -> float:
    weights = sorted(map(_weight, figures), reverse=True)
    return min(0.89, 0.42 + 0.52 * weights[0] + 0.02 * sum(weights[1:3]))


def _weight(figure: Figure) -> float:
    measure = REPORTED[figure.measure]
    if figure.is_guidance:
        return measure.materiality + (-0.03 if figure.period == OTHER else 0.05)
    return measure.materiality - 0.08 * bool(measure.growth_of) - 0.1 * figure.period.is_year
