"""Builds a company's results card as it stood at a time, from stored rows alone."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from datetime import date
from decimal import Decimal

from research.financials.as_of import Figures
from research.financials.card.history import (
    Filed,
    Quarter,
    filed_release,
    quarters_up_to,
    with_xbrl_as_witness,
)
from research.financials.consensus import surprises
from research.financials.figure import EPS_MEASURES, Basis, Figure, Source, WitnessKind
from research.financials.fundamentals import filed_quarters
from research.financials.guidance.outcomes import are_alike, verdict_on
from research.financials.guidance.track_record import guidance_outcomes
from research.financials.releases import Release
from research.financials.results import HEADLINE_MEASURES, Verdict
from research.financials.wording import change_words, direction_of, short_label
from research.text.amounts import Unit

WITNESS_NAMES = {
    WitnessKind.TABLE: "table",
    WitnessKind.PROSE: "text",
    WitnessKind.READER: "model",
    WitnessKind.XBRL: "XBRL",
    WitnessKind.ARITHMETIC: "arithmetic",
}


@dataclass(frozen=True)
class Expectation:
    """What the company or the analysts expected, and how the result compares."""

    name: str
    """Such as "guidance" or "the consensus"."""
    text: str
    low: Decimal
    high: Decimal
    verdict: Verdict
    direction: int
    source: Source | None = None

    @property
    def status(self) -> str:
        return self.verdict.words(of_a_range=self.low != self.high)


@dataclass(frozen=True)
class CardRow:
    figure: Figure
    guidance: Expectation | None = None
    consensus: Expectation | None = None

    @property
    def expectations(self) -> list[Expectation]:
        return [each for each in (self.guidance, self.consensus) if each]

    @property
    def basis(self) -> str:
        return self.figure.shown_basis

    @property
    def group(self) -> str:
        if self.figure.segment:
            return f"Segments: {self.figure.definition.label}"
        return "As reported" if self.basis == Basis.GAAP else "Adjusted and non-GAAP"

    @property
    def name(self) -> str:
        """The label that it needs under its group's heading."""
        label = short_label(self.figure)
        return self.figure.segment or label[:1].upper() + label[1:]

    @property
    def value(self) -> str:
        return str(self.figure)

    @property
    def year_ago(self) -> str:
        return "" if self.figure.year_ago is None else self.figure.write(self.figure.year_ago)

    @property
    def change(self) -> str:
        return change_words(self.figure)

    @property
    def direction(self) -> int:
        return direction_of(self.figure)

    @property
    def witnesses(self) -> list[tuple[str, Source]]:
        """Each reading that gives the figure: its name, and where it stands."""
        own = self.figure.source
        return [
            (
                WITNESS_NAMES[each.kind],
                replace(own, span=each.span, quote=each.quote, document_id=each.span and own.document_id),
            )
            for each in self.figure.witnesses
        ]


@dataclass(frozen=True)
class Card:
    release: Release | None
    """None if no quarter's figures are known."""
    unread: Release | None = None
    """A later release, from which no figure could be read."""
    rows: tuple[CardRow, ...] = ()
    quarters: tuple[Quarter, ...] = ()
    """Up to eight, the oldest first."""

    def row(self, measure: str, basis: Basis = Basis.GAAP) -> CardRow | None:
        return next((row for row in self.rows if row.figure.key == (measure, basis, "")), None)

    @property
    def groups(self) -> dict[str, list[CardRow]]:
        """The rows under their headings, which keep GAAP and adjusted figures apart."""
        groups: dict[str, list[CardRow]] = {}
        for row in sorted(self.rows, key=lambda row: (bool(row.figure.segment), row.basis != Basis.GAAP)):
            groups.setdefault(row.group, []).append(row)
        return groups

    @property
    def missing(self) -> list[str]:
        """What it cannot show, each as a clause."""
        found, release = [], self.release
        if self.unread:
            found.append(f"no figures could be read from “{self.unread.title}” of {self.unread.day}")
        if release and release.withheld:
            found += [f"withheld {what}" for what in release.withheld]
        elif release and release.has_tables:
            lacking = [] if release.figure("revenue") else ["revenue"]
            lacking += [] if any(map(release.figure, EPS_MEASURES)) else ["earnings per share"]
            found += [f"found no {' or '.join(lacking)} for the {release.when}"] if lacking else []
        return found

    @property
    def gaps(self) -> tuple[str, ...]:
        return tuple(f"Results: {clause}" for clause in self.missing)


def results_card(figures: Figures) -> Card:
    """Returns the latest period from its release, or from the filed accounts if they are ahead of it."""
    if figures.company.is_fund:
        return Card(None)
    releases, filed = figures.published, filed_quarters(figures)
    release = next((each for each in releases if each.figures or each.withheld), None)
    if filed and not _reaches(release, max(filed)):
        release = filed_release(filed)
    unread = releases[0] if releases and not _reaches(release, releases[0].end) else None
    if not release:
        return Card(None, unread)
    if not release.period.is_quarter:
        return Card(release, unread, _rows(figures, release))
    if release.document_id:
        release = release.beside(_as_filed(release, filed, has_split=figures.last_split > release.day))
    quarters = quarters_up_to(release, figures.releases, filed, figures.last_split)
    return Card(release, unread, _rows(figures, release), quarters)


def _reaches(release: Release | None, quarter_end: date) -> bool:
    return release is not None and (release.end > quarter_end or release.covers(quarter_end))


def _as_filed(release: Release, filed: Filed, *, has_split: bool) -> list[Figure]:
    """Returns what XBRL gives for the release's quarter: a witness to its figures, or one that it lacks."""
    same: Mapping[str, Figure] = next((found for end, found in filed.items() if release.covers(end)), {})
    read = {each.key for each in release.readings}
    return [
        with_xbrl_as_witness(replace(each, period=release.period))
        for each in same.values()
        if (each.key in read or each.measure in HEADLINE_MEASURES)
        and not (each.derived or (has_split and each.amount.unit == Unit.PER_SHARE))
    ]


def _rows(figures: Figures, release: Release) -> tuple[CardRow, ...]:
    guidance = [
        outcome.guidance
        for outcome in guidance_outcomes(figures)
        if outcome.period.months == release.period.months
        and outcome.stands
        and release.covers(outcome.period.last_day)
        and outcome.guidance.day < release.day
    ]
    # XBRL does not show whether a company adjusts its earnings.
    is_plain_gaap = bool(release.document_id) and not release.uses_adjusted
    quarterly = release.figures if release.period.is_quarter else ()
    found = surprises(figures.company, quarterly, release.day, figures.as_of, is_plain_gaap=is_plain_gaap)
    consensus = {
        each.result.key: Expectation(
            "the consensus", each.consensus, each.expected, each.expected, each.verdict, each.direction
        )
        for each in found
    }
    return tuple(
        CardRow(figure, next(_against(figure, guidance), None), consensus.get(figure.key))
        for figure in release.figures
    )


def _against(figure: Figure, guidance: Sequence[Figure]) -> Iterator[Expectation]:
    """Yields the figure's verdicts against guidance: first for its amount, then for its growth."""
    for result in figure.with_growth():
        for guided in guidance:
            if are_alike(result, replace(guided, period=result.period)) and (
                verdict := verdict_on(guided, result)
            ):
                name = "guidance" if result is figure else "growth guidance"
                low, high, direction = (
                    guided.amount.low,
                    guided.amount.high,
                    verdict.sign * result.definition.better,
                )
                yield Expectation(name, str(guided), low, high, verdict, direction, guided.source)
