"""Words a result with its change in a year, for the card, a pool and a briefing alike."""

import re
from collections.abc import Sequence
from decimal import Decimal

from research.financials.figure import EPS_MEASURES, Basis, Derived, Figure
from research.text import wording
from research.text.amounts import Unit

NOTABLE_PCT, NOTABLE_POINTS = 3, 1
LARGEST_SHOWN_PCT = 200
_PLURAL = re.compile(r"^(?!.* for ).*[a-rt-z]s$")
_LENGTHS = {3: "quarterly ", 6: "half-year ", 12: "annual "}


def short_label(figure: Figure) -> str:
    if figure.measure not in EPS_MEASURES:
        return figure.label
    name = "EPS" if figure.measure == "eps" else "earnings per ADS"
    return f"adjusted {name}" if figure.basis == Basis.ADJUSTED else f"diluted {name}"


def change_words(figure: Figure) -> str:
    """Returns "up 9.2%" or "down 1.5 points", or "" if it is unknown."""
    # Growth from next to nothing says less than the two amounts do.
    if (change := figure.change) is None or change > LARGEST_SHOWN_PCT:
        return ""
    if figure.year_ago is None:
        return wording.up_or_down(float(change), trim=True)  # As the company rounded it.
    return (wording.points if figure.amount.unit == Unit.PERCENT else wording.up_or_down)(float(change))


def comparison(figure: Figure) -> str:
    """Returns words to follow its value, such as ", up 9.2% from $4.26 billion a year earlier"."""
    change = change_words(figure)
    if figure.year_ago is None:
        return f", {change} on a year earlier" if change else ""
    return f", {f'{change} from' if change else 'against'} {figure.write(figure.year_ago)} a year earlier"


def statement(figure: Figure) -> str:
    """Such as "revenue was $4.66 billion, up 9.2% from $4.26 billion a year earlier"."""
    label = short_label(figure)
    return f"{label} {'were' if _PLURAL.search(label) else 'was'} {figure}{comparison(figure)}"


def headline(subject: str, figures: Sequence[Figure]) -> str:
    """Returns the whole company's revenue and EPS as one sentence."""
    clauses, compared = [], []
    for figure in figures:
        against = "" if figure.year_ago is None else f"against {figure.write(figure.year_ago)}"
        compared.append(change_words(figure) or against)
        value = f"about {figure}" if is_rough(figure) else str(figure)
        clauses.append(", ".join(filter(None, (f"{short_label(figure)} of {value}", compared[-1]))))
    ending = " on a year earlier" if change_words(figures[-1]) else " a year earlier" if compared[-1] else ""
    length = _LENGTHS.get(figures[0].period.months or 0, "")
    return f"{subject} reported {length}{(', and ' if compared[0] else ' and ').join(clauses)}{ending}."


def is_rough(figure: Figure) -> bool:
    """Share counts differ between periods, so a subtracted EPS can be a cent or two off."""
    return figure.measure == "eps" and figure.derived == Derived.DIFFERENCE


def direction_of(figure: Figure) -> int:
    """For a holder: 1 if it is notably better than a year earlier, -1 if notably worse."""
    measure, change, before = figure.definition, figure.change, figure.year_ago
    if measure.is_growth:
        return wording.lean(float(figure.value), NOTABLE_PCT) * measure.better
    if change is None and before is not None:
        change = 100 * (figure.value - before) / (abs(before) or Decimal("0.01"))
    notable = NOTABLE_POINTS if figure.amount.unit == Unit.PERCENT else NOTABLE_PCT
    return wording.lean(float(change or 0), notable) * measure.better
