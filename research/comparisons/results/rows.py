"""One row of the results card, and how it is worded."""

import re
from dataclasses import dataclass
from decimal import Decimal

from research import wording
from research.figures.figure import ADJUSTED, GAAP, written
from research.figures.measures import MEASURES, Unit
from research.figures.results import Line

NON_GAAP = "non_gaap"
"""The basis of an unadjusted measure that accounting standards do not define, such as EBITDA."""
NOTABLE_PCT, NOTABLE_POINTS = 3, 1
LARGEST_SHOWN_PCT = 200
_IDLE_ZEROS = re.compile(r"(?:\.00|(?<=\.\d)0)(?= million)")
_PLURAL = re.compile(r"[a-rt-z]s$")


@dataclass(frozen=True)
class Expectation:
    """What the company or the analysts expected, and how the result compares."""

    name: str
    """Such as "guidance" or "the consensus"."""
    text: str
    low: Decimal
    high: Decimal
    verdict: str
    """`above`, `within` or `below`."""
    direction: int
    document_id: int | None = None
    span: tuple[int, int] | None = None

    @property
    def standing(self) -> str:
        return "in line with" if self.verdict == "within" and self.low == self.high else self.verdict


@dataclass(frozen=True)
class Row:
    line: Line
    guidance: Expectation | None = None
    consensus: Expectation | None = None

    @property
    def expectations(self) -> list[Expectation]:
        return [each for each in (self.guidance, self.consensus) if each]

    @property
    def basis(self) -> str:
        figure = self.line.figure
        return NON_GAAP if figure.basis == GAAP and not MEASURES[figure.measure].in_gaap else figure.basis

    @property
    def group(self) -> str:
        figure = self.line.figure
        if figure.segment:
            return f"Segments: {MEASURES[figure.measure].label}"
        return "As reported" if self.basis == GAAP else "Adjusted and non-GAAP"

    @property
    def label(self) -> str:
        figure = self.line.figure
        if figure.measure != "eps":
            return figure.label
        return "adjusted EPS" if figure.basis == ADJUSTED else "diluted EPS"

    @property
    def name(self) -> str:
        """The label that it needs under its group's heading."""
        return self.line.figure.segment or self.label[:1].upper() + self.label[1:]

    @property
    def value(self) -> str:
        return self._written(self.line.figure.value)

    @property
    def year_ago(self) -> str:
        return "" if self.line.year_ago is None else self._written(self.line.year_ago)

    @property
    def change(self) -> str:
        # Growth from next to nothing says less than the two amounts do.
        if (change := self.line.change) is None or change > LARGEST_SHOWN_PCT:
            return ""
        if self.line.year_ago is None:  # As the company rounded it.
            return wording.up_or_down(change).replace(".0%", "%")
        return wording.points(change) if self._is_percent else wording.up_or_down(change)

    @property
    def direction(self) -> int:
        """For a holder: 1 if it is notably better than a year earlier, -1 if notably worse."""
        line = self.line
        measure = MEASURES[line.figure.measure]
        if "growth" in measure.label:
            return wording.lean(float(line.figure.value), NOTABLE_PCT) * measure.better
        if line.year_ago is None:
            return wording.lean(line.stated_growth or 0, NOTABLE_PCT) * measure.better
        change, notable = line.change, NOTABLE_POINTS if self._is_percent else NOTABLE_PCT
        if change is None:
            change = float(line.figure.value - line.year_ago) / (abs(float(line.year_ago)) or 0.01) * 100
        return wording.lean(change, notable) * measure.better

    @property
    def statement(self) -> str:
        """Such as "revenue was $4.66 billion, up 9.2% from $4.26 billion a year earlier"."""
        stated = f"{self.label} {'were' if _PLURAL.search(self.label) else 'was'} {self.value}"
        if not self.year_ago:
            return f"{stated}, {self.change} on a year earlier" if self.change else stated
        comparison = f"{self.change} from" if self.change else "against"
        return f"{stated}, {comparison} {self.year_ago} a year earlier"

    @property
    def _is_percent(self) -> bool:
        return MEASURES[self.line.figure.measure].unit == Unit.PERCENT

    def _written(self, value: Decimal) -> str:
        figure = self.line.figure
        # A bank's margin moves by hundredths of a point.
        if self._is_percent and self.line.step == Decimal("0.01") and value >= 0:
            return f"{value:.2f}%"
        # A table in whole millions, or in tenths, has no hundredths of one to show.
        return _IDLE_ZEROS.sub("", written(figure.measure, value, figure.currency))
