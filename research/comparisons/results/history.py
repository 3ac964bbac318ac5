"""Puts a company's last eight quarters together from its filed accounts and its releases."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from datetime import date, datetime, timedelta
from decimal import Decimal

from audit.base.days import new_york_day
from research.figures.columns import A_YEAR_IN_DAYS
from research.figures.figure import Figure
from research.figures.measures import REPORTED
from research.figures.results import Line, Results, completed
from research.market import xbrl
from research.models import Company, PriceBar
from research.results.releases import SAME_QUARTER, Release

QUARTERS = 8
QUARTER = timedelta(days=91.3)
YEAR = timedelta(days=365)

Filed = Mapping[date, Mapping[str, xbrl.Figure]]


@dataclass(frozen=True)
class Quarter:
    end: date
    revenue: Decimal | None
    eps: Decimal | None


def last_split(company: Company, as_of: datetime) -> date | None:
    splits = PriceBar.objects.filter(company=company, split__gt=0, date__lte=new_york_day(as_of))
    return max(splits.values_list("date", flat=True), default=None)


def filed_release(filed: Filed) -> Release:
    """Returns the latest filed quarter in the shape of a release."""
    end = max(filed)
    before = next((figures for day, figures in filed.items() if (end - day).days in A_YEAR_IN_DAYS), {})
    lines = [
        Line(
            Figure(measure, f"quarter ended {end}", figure.value, figure.value, "", currency=figure.currency),
            before[measure].value if measure in before else None,
            derived="a longer period less its earlier quarters" * figure.derived,
        )
        for measure, figure in filed[end].items()
        # Share counts differ between periods, so EPS cannot be had by subtraction.
        if measure in REPORTED and not (measure == "eps" and figure.derived)
    ]
    first = min(filed[end].values(), key=lambda figure: figure.filed)
    source = f"SEC XBRL, {first.form} filed {first.filed}"
    results = completed(Results(end, tuple(lines)))
    return Release(None, source, source, first.filed, end, True, results.lines, results.withheld)


def quarters_up_to(
    latest: Release, releases: Sequence[Release], filed: Filed, split: date | None
) -> tuple[Quarter, ...]:
    """Returns the quarters from the oldest known to `latest`. One between them may have no figures."""
    stated = [each for each in (latest, *releases) if each.currency == latest.currency]

    def value(measure: str, end: date) -> Decimal | None:
        if latest.covers(end):
            return line.figure.value if (line := latest.line(measure)) else None
        # EPS from before a split is for another share.
        usable = [each for each in stated if not (measure == "eps" and split and each.day < split)]
        lines = [(each, line) for each in usable if (line := each.line(measure))]
        known = (
            *(line.year_ago for each, line in lines if each.covers(end + YEAR)),
            *(line.figure.value for each, line in lines if each.covers(end)),
            *(
                figure.value
                for day, figures in filed.items()
                if abs(day - end) <= SAME_QUARTER
                and (figure := figures.get(measure))
                and figure.currency == latest.currency
                and not (measure == "eps" and figure.derived)
            ),
        )
        return next((each for each in known if each is not None), None)

    ends = [*(each.end for each in stated), *filed]
    quarters: list[Quarter] = []
    for back in reversed(range(QUARTERS)):
        about = latest.end - back * QUARTER
        end = next((day for day in ends if abs(day - about) <= SAME_QUARTER), about)
        quarter = Quarter(end, value("revenue", end), value("eps", end))
        if quarters or quarter.revenue is not None or quarter.eps is not None:
            quarters.append(quarter)
    return tuple(quarters)
