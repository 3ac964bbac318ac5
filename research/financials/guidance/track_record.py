"""Compares a company's results with its own guidance and with the consensus."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

from research.financials.as_of import Figures
from research.financials.consensus import Surprise, surprises
from research.financials.figure import Action, Figure, Guidance
from research.financials.guidance.changes import (
    all_guidance,
    current_guidance,
    quoted_guidance,
    revision_of,
    withdrawal_of,
)
from research.financials.guidance.outcomes import GuidanceOutcome, outcomes
from research.financials.results import Verdict
from research.text.periods import Period

QUARTERS_OF_CONSENSUS = 4


@dataclass(frozen=True)
class TrackRecord:
    outcomes: list[GuidanceOutcome]
    surprises: list[Surprise]
    guidance: list[Guidance]
    """All that was said about guidance, the newest first."""
    current: list[Guidance]
    quoted: list[Guidance]
    """What was not plain enough to state."""

    @property
    def in_doubt(self) -> list[Guidance]:
        """The figures whose period could not be worked out."""
        return [each for each in self.guidance if each.figure and not each.period.end]

    @property
    def revisions(self) -> list[Guidance]:
        """The revisions that were announced with no figure, such as a withdrawal."""
        return [each for each in self.guidance if not each.figure]


def track_record(figures: Figures) -> TrackRecord:
    guidance = all_guidance(figures)
    found = guidance_outcomes(figures, guidance)
    current, quoted = current_guidance(figures, guidance), quoted_guidance(figures, guidance)
    return TrackRecord(found, list(_surprises(figures)), guidance, current, quoted)


def guidance_outcomes(figures: Figures, guidance: Sequence[Guidance] = ()) -> list[GuidanceOutcome]:
    """Passes no verdict on guidance that no longer stands. `guidance` says how each figure had changed."""
    actions = {_identity(each.figure): each.action for each in reversed(guidance) if each.figure}
    found = []
    for outcome in outcomes(figures.guidance, figures.results):
        guided = replace(outcome.guidance, action=actions.get(_identity(outcome.guidance), Action.NONE))
        withdrawn, revised = withdrawal_of(guided, figures.revisions), revision_of(guided, figures.revisions)
        verdict = Verdict.NONE if withdrawn or revised else outcome.verdict
        found.append(replace(outcome, guidance=guided, verdict=verdict, withdrawn=withdrawn, revised=revised))
    return found


def _identity(guided: Figure) -> tuple[object, ...]:
    return guided.source, guided.measure, guided.amount, guided.period


def _surprises(figures: Figures) -> Iterator[Surprise]:
    quarters: list[Period] = []
    for result in sorted(figures.results, key=lambda result: result.end, reverse=True):
        if result.period.is_quarter and not any(map(result.period.matches, quarters)):
            quarters.append(result.period)
    for quarter in quarters[:QUARTERS_OF_CONSENSUS]:
        results = [result for result in figures.results if result.period.matches(quarter)]
        results.sort(key=lambda result: result.period != quarter)
        told_on = min(result.day for result in results)
        yield from surprises(
            figures.company, results, told_on, figures.as_of, is_plain_gaap=figures.is_plain_gaap(quarter)
        )
