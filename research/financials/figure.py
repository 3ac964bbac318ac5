"""A company's figure, whether a table, a sentence, XBRL or a model gave it."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, replace
from datetime import date
from decimal import Decimal
from enum import StrEnum
from typing import Any

from research.text.amounts import ZERO, Amount, Unit, unit_named, written
from research.text.measures import GROWTH, REPORTED, Measure, measure_of
from research.text.periods import Period


class Basis(StrEnum):
    GAAP = "gaap"
    """The official accounts, IFRS included."""
    ADJUSTED = "adjusted"
    UNCLEAR = "unclear"
    UNSTATED = ""
    """Only while a document is being read: the rest of it settles this."""


class FoundIn(StrEnum):
    TABLE = "table"
    PROSE = "prose"
    XBRL = "xbrl"


class WitnessKind(StrEnum):
    TABLE = "table"
    PROSE = "prose"
    READER = "reader"
    """A model proposed it, and its quote bore it out."""
    XBRL = "xbrl"
    ARITHMETIC = "arithmetic"
    """Other rows of its table come to it."""


class Derived(StrEnum):
    """How a figure was worked out, if no row states it."""

    NO = ""
    MARGIN = "margin"
    LESS_COST = "less_cost"
    BANK_REVENUE = "bank_revenue"
    TAX_RATE = "tax_rate"
    DIFFERENCE = "difference"


class Action(StrEnum):
    """How guidance changed."""

    NONE = ""
    RAISED = "raised"
    CUT = "cut"
    NARROWED = "narrowed"
    KEPT = "kept"
    WITHDRAWN = "withdrawn"


Key = tuple[str, Basis, str]
MARGINS = {"gross_margin": "gross_profit", "operating_margin": "operating_income"}
EPS_MEASURES = ("eps", "eps_per_ads")
HAVE_BASES = ("eps", "net_income", "gross", "operating_m", "operating_i", "operating_e", "tax_rate")
"""The starts of the measures that companies adjust, often with no label."""
NON_GAAP = "non_gaap"
"""The basis shown for an unadjusted measure that accounting standards do not define, such as EBITDA."""
_COMPARISONS = ("year_ago", "stated_growth")
_DERIVATIONS = {
    Derived.LESS_COST: "revenue less its cost",
    Derived.BANK_REVENUE: "net interest income plus noninterest income",
    Derived.TAX_RATE: "income tax over income before tax",
    Derived.DIFFERENCE: "a longer period less its earlier quarters",
}


@dataclass(frozen=True, slots=True)
class Source:
    """Where a figure stands. A reader gives its place in the text, and loading adds the document."""

    found_in: FoundIn
    span: tuple[int, int] | None = None
    quote: str = ""
    document_id: int | None = None
    name: str = ""
    """As it is cited."""
    day: date | None = None
    """When it was published or filed, if that is known."""
    form: str = ""
    says_whole: bool = False
    """The words say that it is the whole company's, as "total revenue" does."""
    is_plain: bool = False
    """It needs no second witness: a sentence that plainly reports the period, or a sound, clear table."""


@dataclass(frozen=True, slots=True)
class Witness:
    """One reading that gives a result. It is stored as JSON, so a new field needs a default."""

    kind: WitnessKind
    quote: str
    """The row or sentence. For XBRL, the filing and its amount."""
    span: tuple[int, int] | None = None
    """In the figure's own document."""

    def to_stored(self) -> dict[str, Any]:
        return {"kind": self.kind.value, "quote": self.quote, "span": self.span and list(self.span)}

    @classmethod
    def from_stored(cls, stored: Mapping[str, Any]) -> "Witness":
        return cls(WitnessKind(stored["kind"]), stored["quote"], stored["span"] and tuple(stored["span"]))


@dataclass(frozen=True, slots=True)
class Figure:
    measure: str
    """A key of the table of measures, or the company's own words for one that the table lacks."""
    period: Period
    amount: Amount
    source: Source
    basis: Basis = Basis.GAAP
    segment: str = ""
    """The company's own name for a part of its business. Empty for the whole company."""
    is_guidance: bool = False
    action: Action = Action.NONE
    year_ago: Decimal | None = None
    stated_growth: Decimal | None = None
    """In per cent, where a sentence gives it in place of the amount of a year earlier."""
    derived: Derived = Derived.NO
    split: int = 0
    """The same for segments that together make one total, since a company may split it in several ways."""
    witnesses: tuple[Witness, ...] = ()
    """Of a result: the readings that give it, its own source first."""

    @property
    def key(self) -> Key:
        return self.measure, self.basis, self.segment

    @property
    def definition(self) -> Measure:
        return measure_of(self.measure)

    @property
    def label(self) -> str:
        return label_of(*self.key)

    @property
    def shown_basis(self) -> str:
        return NON_GAAP if self.basis == Basis.GAAP and not self.definition.in_gaap else self.basis

    @property
    def value(self) -> Decimal:
        """The single value, or the middle of a range."""
        return self.amount.middle

    @property
    def currency(self) -> str:
        return self.amount.currency

    @property
    def start(self) -> date:
        """Of a filed figure, which has both its dates."""
        assert self.period.start
        return self.period.start

    @property
    def end(self) -> date:
        """Of a figure that is placed in time."""
        return self.period.last_day

    @property
    def days(self) -> int:
        return (self.end - self.start).days

    @property
    def day(self) -> date:
        """When it became public. Of a figure whose source is dated."""
        assert self.source.day
        return self.source.day

    @property
    def bounds(self) -> tuple[Decimal, Decimal]:
        """What a result may be before its rounding. Prose rounds far more than tables do."""
        slack = self.amount.step / 2 if self.source.found_in == FoundIn.PROSE else ZERO
        return self.value - slack, self.value + slack

    @property
    def change(self) -> Decimal | None:
        """The change in a year: points for a percentage, else per cent. None across a loss."""
        if self.year_ago is None:
            return self.stated_growth
        if self.amount.unit == Unit.PERCENT:
            return self.value - self.year_ago
        return 100 * (self.value / self.year_ago - 1) if self.year_ago > 0 and self.value >= 0 else None

    @property
    def derivation(self) -> str:
        """How it was worked out, in words."""
        if self.derived == Derived.MARGIN:
            return f"{label_of(MARGINS[self.measure], self.basis, self.segment)} over revenue"
        return _DERIVATIONS.get(self.derived, "")

    def valued(self, value: Decimal, year_ago: Decimal | None = None, measure: str = "") -> "Figure":
        """Returns it with another value, or as another measure. It loses its growth and witnesses."""
        unit = measure_of(measure).unit if measure else self.amount.unit
        amount = Amount.of(value, unit, self.currency, self.amount.step if unit == self.amount.unit else ZERO)
        return replace(
            self,
            measure=measure or self.measure,
            amount=amount,
            year_ago=year_ago,
            stated_growth=None,
            witnesses=(),
        )

    def agrees_with(self, amount: Amount) -> bool:
        """Whether the two can be one value, each rounded or cut short in its own way."""
        if "" not in (self.currency, amount.currency) and self.currency != amount.currency:
            return False
        difference = abs(self.value - amount.middle)
        return not difference or difference < max(self.amount.step, amount.step)

    def as_witness(self, kind: WitnessKind) -> Witness:
        return Witness(kind, self.source.quote, self.source.span)

    def witnessed_by(self, *others: Witness) -> "Figure":
        return replace(self, witnesses=tuple(dict.fromkeys((*self.witnesses, *others))))

    def with_growth(self) -> list["Figure"]:
        """Returns it and, where that is a measure too, its growth on the year."""
        if (change := self.change) is None or self.measure + GROWTH not in REPORTED:
            return [self]
        return [self, self.valued(change, measure=self.measure + GROWTH)]

    def write(self, value: Decimal) -> str:
        """Writes a value in this figure's unit, as a result is shown."""
        # A bank's margin moves by hundredths of a point.
        if self.amount.unit == Unit.PERCENT and self.amount.step == Decimal("0.01") and value >= 0:
            return f"{value:.2f}%"
        return written(value, self.amount.unit, self.currency)

    def to_stored(self) -> dict[str, Any]:
        """Returns what a row or a pool keeps of it, without its place in a document. Keys are stored data."""
        sums = {"low": self.amount.low, "high": self.amount.high, "step": self.amount.step}
        sums |= {name: value for name in _COMPARISONS if (value := getattr(self, name)) is not None}
        witnesses = [each.to_stored() for each in self.witnesses]
        return {
            "measure": self.measure,
            "segment": self.segment,
            "basis": "" if self.basis == Basis.GAAP else self.basis.value,
            "period": self.period.code,
            "is_guidance": self.is_guidance,
            "action": self.action.value,
            "unit": self.amount.unit_name,
            "worded": self.amount.worded,
            "derived": self.derived.value,
            "split": self.split,
            "found_in": self.source.found_in.value,
            "is_plain": self.source.is_plain,
            **{name: f"{value:f}" for name, value in sums.items()},
            **({"witnesses": witnesses} if witnesses else {}),
        }

    @classmethod
    def from_stored(cls, stored: Mapping[str, Any], **place: Any) -> "Figure":
        """`place` has the fields of its source that `to_stored` leaves out."""
        low, high, step = (Decimal(stored[name]) for name in ("low", "high", "step"))
        amount = Amount(low, high, *unit_named(stored["unit"]), stored["worded"], step)
        if not stored["is_guidance"]:  # An older row holds the interval that its rounding allows.
            amount = replace(amount, low=amount.middle, high=amount.middle, step=max(step, high - low))
        year_ago, growth = (
            None if stored.get(name) is None else Decimal(stored[name]) for name in _COMPARISONS
        )
        return cls(
            stored["measure"],
            Period.from_code(stored["period"]),
            amount,
            Source(FoundIn(stored["found_in"]), is_plain=stored["is_plain"], **place),
            Basis(stored["basis"]) or Basis.GAAP,
            stored["segment"],
            stored["is_guidance"],
            Action(stored["action"]),
            year_ago,
            growth,
            Derived(stored["derived"]),
            stored["split"],
            tuple(map(Witness.from_stored, stored.get("witnesses", ()))),
        )

    def __str__(self) -> str:
        if not self.is_guidance:
            return self.write(self.value)
        return str(self.amount) if self.amount.is_range or self.amount.worded else f"about {self.amount}"


@dataclass(frozen=True)
class Guidance:
    """One thing that a document says about guidance: a figure, or a revision that gives none."""

    measure: str
    """Empty for the guidance as a whole."""
    period: Period
    action: Action
    source: Source
    figure: Figure | None = None
    previous: Figure | None = None
    """The guidance that it changes or repeats."""
    announcement: Source | None = None
    """The other sentence from which it has its action, if any."""

    @classmethod
    def of(cls, figure: Figure, previous: Figure | None = None) -> "Guidance":
        return cls(figure.measure, figure.period, figure.action, figure.source, figure, previous)

    @property
    def label(self) -> str:
        return self.figure.label if self.figure else label_of(self.measure)

    @property
    def words(self) -> str:
        """The company's own words for the change."""
        return " ".join((self.announcement or self.source).quote.split())

    @property
    def segment(self) -> str:
        return self.figure.segment if self.figure else ""

    @property
    def direction(self) -> int:
        """For a holder: 1 good, -1 bad, 0 neither."""
        better = measure_of(self.measure).better if self.measure else 1
        return {Action.RAISED: better, Action.CUT: -better, Action.WITHDRAWN: -1}.get(self.action, 0)

    @property
    def materiality(self) -> float:
        whole = measure_of(self.measure).materiality if self.measure else 0.9
        return whole / 2 if self.segment else whole

    @property
    def is_change(self) -> bool:
        return self.action in (Action.RAISED, Action.CUT, Action.WITHDRAWN)

    @property
    def is_weighty(self) -> bool:
        """Whether a change to it is news: true of revenue, and not of the tax rate or of one segment."""
        return self.materiality >= 0.65


def value_name(name: str, basis: Basis = Basis.GAAP, segment: str = "") -> str:
    """Returns a figure's key in `Fact.values` and in stored tripwires: `adjusted_eps`, `Cloud/revenue`."""
    key = f"adjusted_{name}" if basis == Basis.ADJUSTED else name
    return f"{segment}/{key}" if segment else key


def values_by_name(figures: Iterable[Figure]) -> dict[str, float]:
    """Returns the figures and their growth, as `Fact.values` holds them."""
    with_growth = (each for figure in figures for each in figure.with_growth())
    return {
        value_name(each.definition.value_name, each.basis, each.segment): float(each.value)
        for each in with_growth
    }


def split_value_name(key: str) -> Key:
    """Returns the arguments that `value_name` made the key from."""
    segment, _, name = key.rpartition("/")
    bare = name.removeprefix("adjusted_")
    return bare, Basis.GAAP if bare == name else Basis.ADJUSTED, segment


def label_of(measure: str, basis: Basis = Basis.GAAP, segment: str = "") -> str:
    """Returns a figure's name, such as "Cloud adjusted operating income"."""
    named = measure_of(measure)
    words = (
        segment,
        "adjusted" if basis == Basis.ADJUSTED else "",
        "year-over-year" if named.growth_of else "",
    )
    return " ".join(filter(None, (*words, named.label)))
