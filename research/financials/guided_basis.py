"""Keeps unlabelled guidance from passing for GAAP at a company that adjusts that measure."""

from collections.abc import Sequence
from dataclasses import replace

from research.financials.figure import EPS_MEASURES, HAVE_BASES, MARGINS, Basis, Figure
from research.financials.readers.prose.links import says_gaap
from research.financials.store import ReadDocument
from research.text.measures import family


def adjusted_measures(documents: Sequence[ReadDocument]) -> set[str]:
    """Returns the measures of which the company reports or guides an adjusted figure."""
    figures = (figure for read in documents for figure in (*read.reading.figures, *read.proposed))
    adjusted = {_root(each.measure) for each in figures if each.basis == Basis.ADJUSTED}
    if any(read.reading.uses_adjusted for read in documents):
        adjusted.update(EPS_MEASURES)
    return adjusted


def with_known_basis(figure: Figure, beside: Sequence[Figure], adjusted: set[str]) -> Figure:
    """`beside` has its document's figures. A different adjusted one there shows that this one is GAAP."""
    may_be_either = figure.measure.startswith(HAVE_BASES) and _root(figure.measure) in adjusted
    if not (figure.is_guidance and figure.basis == Basis.GAAP and may_be_either):
        return figure
    twin = (figure.measure, Basis.ADJUSTED, figure.segment), figure.period
    amounts = [each.amount for each in beside if each.is_guidance and (each.key, each.period) == twin]
    is_gaap = says_gaap(figure.source.quote) or (amounts and figure.amount not in amounts)
    return figure if is_gaap else replace(figure, basis=Basis.UNCLEAR)


def _root(measure: str) -> str:
    """Whoever adjusts a profit adjusts its margin and its growth."""
    return MARGINS.get(measure, family(measure))
