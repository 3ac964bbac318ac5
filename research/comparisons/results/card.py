"""Builds a company's results card as it stood at a time, from stored rows alone."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from datetime import datetime, time
from decimal import Decimal

from audit.base.days import NEW_YORK
from research.comparisons.guidance.figures import GUIDED_WITHIN
from research.comparisons.guidance.measures import Range
from research.comparisons.guidance.outcomes import SIGNS, Cited, verdict_on
from research.comparisons.guidance.periods import Period
from research.comparisons.guidance.track_record import Surprise, track_record
from research.comparisons.results.history import Filed, Quarter, filed_release, last_split, quarters_up_to
from research.comparisons.results.rows import Expectation, Row
from research.figures.figure import ADJUSTED, GAAP, written
from research.figures.measures import GROWTH, MEASURES
from research.figures.results import Line, Results, completed
from research.market.fundamentals import consensus_for, filed_quarters
from research.models import Company
from research.results.releases import Release, releases_of

FAR_OFF = Decimal("0.05")
"""A release and the filed accounts that differ by more than this share cannot both be right."""
_HEADLINE = ("revenue", "eps")


@dataclass(frozen=True)
class Card:
    ticker: str
    release: Release | None
    """None if no quarter's figures are known."""
    rows: tuple[Row, ...] = ()
    quarters: tuple[Quarter, ...] = ()
    """Up to eight, the oldest first."""
    gaps: tuple[str, ...] = ()

    def row(self, measure: str, basis: str = GAAP) -> Row | None:
        return next((row for row in self.rows if row.line.key == (measure, basis, "")), None)

    @property
    def groups(self) -> dict[str, list[Row]]:
        """The rows under their headings, which keep GAAP and adjusted figures apart."""
        groups: dict[str, list[Row]] = {}
        for row in sorted(self.rows, key=lambda row: (bool(row.line.figure.segment), row.basis != GAAP)):
            groups.setdefault(row.group, []).append(row)
        return groups


def results_card(company: Company, as_of: datetime) -> Card:
    """Returns the latest quarter from its release, or from the filed accounts if they are ahead of it."""
    if company.is_fund:
        return Card(company.ticker, None)
    releases, filed = releases_of(company, as_of), filed_quarters(company, as_of)
    release = next((each for each in releases if each.lines), None)
    if filed and not (release and (release.end > max(filed) or release.covers(max(filed)))):
        release = filed_release(filed)
    gaps = [
        f"Results: no figures could be read from “{unread.title}” of {unread.day}"
        for unread in releases[:1]
        if not unread.lines and not (release and (release.end > unread.end or release.covers(unread.end)))
    ]
    if not release:
        return Card(company.ticker, None, gaps=tuple(gaps))
    split = last_split(company, as_of)
    release = _cross_checked(release, filed, has_split=bool(split and split > release.day))
    gaps += [f"Results: withheld {what}" for what in release.withheld]
    if (
        release.has_tables
        and not release.withheld
        and (lacking := [MEASURES[key].label for key in _HEADLINE if not release.line(key)])
    ):
        gaps.append(f"Results: found no {' or '.join(lacking)} for the {release.period}")
    guidance = [
        outcome.promise
        for outcome in track_record(company, as_of, since=release.day - GUIDED_WITHIN).outcomes
        if not (outcome.period.is_year or outcome.withdrawn)
        and release.covers(outcome.period.end)
        and outcome.promise.day < release.day
    ]
    consensus = _consensus(company, release, as_of)
    rows = (Row(line, _guidance(line, guidance), consensus.get(line.key)) for line in release.lines)
    return Card(
        company.ticker, release, tuple(rows), quarters_up_to(release, releases, filed, split), tuple(gaps)
    )


def _cross_checked(release: Release, filed: Filed, *, has_split: bool) -> Release:
    """Withholds a headline figure that the filed accounts of the same quarter contradict."""
    same: Mapping = next((figures for end, figures in filed.items() if release.covers(end)), {})
    doubted = {}
    for measure in _HEADLINE[:1] if has_split else _HEADLINE:
        line, other = release.line(measure), same.get(measure)
        if not (line and other) or other.derived or line.derived or other.currency != release.currency:
            continue
        if abs(line.figure.value - other.value) > max(FAR_OFF * abs(other.value), line.step):
            amount = written(measure, other.value, other.currency)
            doubted[measure] = (
                f"{line.figure.label}: the release gives {line.figure}, and the {other.form} {amount}"
            )
    if not doubted:
        return release
    # What was worked out from a doubted figure goes with it.
    kept = [
        line for line in release.lines if line.key[0] not in doubted and "over revenue" not in line.derived
    ]
    checked = completed(Results(release.end, tuple(kept), (*release.withheld, *doubted.values())))
    return replace(release, lines=checked.lines, withheld=checked.withheld)


def _guidance(line: Line, guidance: Sequence[Cited]) -> Expectation | None:
    return next(_against(line, guidance), None)


def _against(line: Line, guidance: Sequence[Cited]) -> Iterator[Expectation]:
    """Yields the line's verdicts against guidance: first for its amount, then for its growth."""
    figure = line.figure
    growth = None if line.change is None else Decimal(f"{line.change:.4f}")
    for measure, value in ((figure.measure, figure.value), (figure.measure + GROWTH, growth)):
        for promise in guidance:
            subject = promise.measure, promise.basis or GAAP, promise.segment.lower()
            if value is not None and subject == (measure, figure.basis, figure.segment.lower()):
                amount = promise.amount
                verdict = verdict_on(promise, Range(value, value, amount.unit))
                name = "guidance" if measure == figure.measure else "growth guidance"
                direction = SIGNS.get(verdict, 0) * MEASURES[measure].better
                yield Expectation(
                    name,
                    str(amount),
                    amount.low,
                    amount.high,
                    verdict,
                    direction,
                    promise.document_id,
                    promise.span,
                )


def _consensus(
    company: Company, release: Release, as_of: datetime
) -> dict[tuple[str, str, str], Expectation]:
    told = datetime.combine(release.day, time.max, NEW_YORK)
    expected = consensus_for(company, release.end, min(told, as_of))
    if not expected or expected.currency != release.currency:
        return {}
    # Analysts forecast the adjusted earnings of a company that gives them, which XBRL does not show.
    eps_basis = ADJUSTED if release.adjusts_earnings or not release.document_id else GAAP
    found = {}
    for line, value in (
        (release.line("revenue"), expected.revenue),
        (release.line("eps", eps_basis), expected.eps),
    ):
        if line and value is not None:
            figure = line.figure
            amount = Range(figure.value, figure.value, figure.unit)
            result = Cited(
                figure.measure, figure.basis, Period(release.end), amount, release.day, release.source
            )
            surprise = Surprise(result, value, False)
            text = written(figure.measure, value, figure.currency)
            found[line.key] = Expectation(
                "the consensus", text, value, value, surprise.verdict, surprise.direction
            )
    return found
