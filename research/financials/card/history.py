"""Puts a company's last eight quarters together from its filed accounts and its releases."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from datetime import date, timedelta
from decimal import Decimal

from dateutil.relativedelta import relativedelta

from research.financials.figure import Figure, Witness, WitnessKind
from research.financials.releases import Release
from research.financials.wording import is_rough
from research.text.measures import REPORTED
from research.text.periods import QUARTER, SAME_END, YEAR_DAYS, Period

QUARTERS = 8
A_YEAR = timedelta(days=365)

Filed = Mapping[date, Mapping[str, Figure]]


@dataclass(frozen=True)
class Quarter:
    end: date
    revenue: Decimal | None
    eps: Decimal | None


def filed_release(filed: Filed) -> Release:
    """Returns the latest filed quarter, for a card that has no release."""
    end = max(filed)
    before = next((figures for day, figures in filed.items() if (end - day).days in YEAR_DAYS), {})
    period = Period(QUARTER, end=end, exact=True)
    figures = tuple(
        with_xbrl_as_witness(
            replace(figure, period=period, year_ago=before[measure].value if measure in before else None)
        )
        for measure, figure in filed[end].items()
        if measure in REPORTED and not is_rough(figure)
    )
    first = min(filed[end].values(), key=lambda figure: figure.day)
    source = f"{first.source.name} filed {first.day}"
    return Release(period, figures, document_id=None, title=source, source=source, day=first.day).completed()


def with_xbrl_as_witness(filed: Figure) -> Figure:
    return filed.witnessed_by(Witness(WitnessKind.XBRL, f"{filed.source.form} filed {filed.day}: {filed}"))


def quarters_up_to(
    latest: Release, releases: Sequence[Release], filed: Filed, split: date
) -> tuple[Quarter, ...]:
    """Returns the quarters from the oldest known to `latest`. One between them may have no figures."""
    stated = [each for each in (latest, *releases) if each.currency == latest.currency]

    def value(measure: str, end: date) -> Decimal | None:
        if latest.covers(end):
            return figure.value if (figure := latest.figure(measure)) else None
        # EPS from before a split is for another share.
        usable = [each for each in stated if measure != "eps" or each.day >= split]
        return next(_values(measure, end, usable, filed, latest.currency), None)

    ends = [*(each.end for each in stated), *filed]
    quarters: list[Quarter] = []
    for back in reversed(range(QUARTERS)):
        about = latest.end - relativedelta(months=QUARTER * back)
        end = next((day for day in ends if abs(day - about) <= SAME_END), about)
        quarter = Quarter(end, value("revenue", end), value("eps", end))
        if quarters or quarter.revenue is not None or quarter.eps is not None:
            quarters.append(quarter)
    return tuple(quarters)


def _values(
    measure: str, end: date, releases: Sequence[Release], filed: Filed, currency: str
) -> Iterator[Decimal]:
    """Yields what is known of a quarter, the latest word first: a year later, at the time, and as filed."""
    stated = list(filter(None, (release.figure(measure) for release in releases)))
    yield from (
        each.year_ago for each in stated if each.year_ago is not None and each.period.ends_near(end + A_YEAR)
    )
    yield from (each.value for each in stated if each.period.ends_near(end))
    for figures in filed.values():
        figure = figures.get(measure)
        if figure and figure.period.ends_near(end) and figure.currency == currency and not is_rough(figure):
            yield figure.value
