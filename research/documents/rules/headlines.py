"""Rates the sentences that state a release's or a call's own figures, so that the company's totals lead."""

from collections import defaultdict

from research.documents.figures.extraction import all_figures_in
from research.documents.figures.stated import Stated
from research.documents.sentences import Span
from research.figures.measures import REPORTED
from research.figures.prose.periods import OTHER
from research.figures.prose.revisions import family
from research.models import Company, Document
from research.parsed import Part

MATERIAL = 0.7
"""The least materiality of a measure whose figure is news by itself."""
REPEATED = 0.7
"""The most importance of a sentence whose measures better ones have already given."""


def headline_figures(document: Document, company: Company) -> dict[Span, list[Stated]]:
    """Returns the whole company's figures by the sentence or row that states them."""
    if document.kind not in (Document.Kind.RELEASE, Document.Kind.TRANSCRIPT):
        return {}
    parts = [Part(**part) for part in document.parts]
    found = defaultdict(list)
    for figure in all_figures_in(document.text, parts, len(document.text), (company.name, company.ticker)):
        if not figure.segment and figure.measure in REPORTED:
            found[figure.start, figure.end].append(figure)
    return found


def importances(figures: dict[Span, list[Stated]]) -> dict[Span, float]:
    """Rates each sentence by the weightiest figure that it adds, with a little more for each other one."""
    rated: dict[Span, float] = {}
    told: set[tuple[object, ...]] = set()
    for span in sorted(figures, key=lambda span: -_importance(figures[span])):
        new = [figure for figure in figures[span] if _subject(figure) not in told]
        rated[span] = _importance(new) if new else min(REPEATED, _importance(figures[span]))
        told.update(map(_subject, new))
    return rated


def is_material(figures: list[Stated]) -> bool:
    return any(REPORTED[figure.measure].materiality >= MATERIAL for figure in figures)


def _subject(figure: Stated) -> tuple[object, ...]:
    """A measure's growth adds little to its level, but the year's figure does add to the quarter's."""
    measure = figure.measure if figure.is_guidance else family(figure.measure)
    return figure.is_guidance, measure, figure.basis == "adjusted", figure.period.startswith(("FY", "full"))


def _importance(figures: list[Stated]) -> float:
    weights = sorted(map(_weight, figures), reverse=True)
    return min(0.89, 0.42 + 0.52 * weights[0] + 0.02 * sum(weights[1:3]))


def _weight(figure: Stated) -> float:
    measure = REPORTED[figure.measure]
    if figure.is_guidance:
        return measure.materiality + (-0.03 if figure.period == OTHER else 0.05)
    return (
        measure.materiality - 0.08 * bool(measure.growth_of) - 0.1 * figure.period.startswith(("FY", "full"))
    )
