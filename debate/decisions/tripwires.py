"""Parses a tripwire such as "gross margin below 44%" into a condition that code can evaluate."""

import re
from dataclasses import dataclass
from decimal import Decimal

from audit.base.errors import UserError
from research import wording


@dataclass(frozen=True)
class Measure:
    name: str
    unit: str
    """`%`, `money` (in its own currency), `large` (money in millions or more), or none for a ratio."""
    other_names: tuple[str, ...] = ()
    from_accounts: bool = True

    def show(self, value: float) -> str:
        if self.unit == "large":
            return wording.count(value)
        return f"{value:,.2f}".removesuffix("0") + "%" if self.unit == "%" else f"{value:,.2f}"


# By the name that research gives the figure in `Fact.values`.
MEASURES = {
    "close": Measure("price", "money", ("close", "share price", "stock price"), from_accounts=False),
    "weight_pct": Measure("weight", "%", ("position weight", "portfolio weight"), from_accounts=False),
    "drawdown_pct": Measure("drawdown", "%", from_accounts=False),
    "gross_margin_pct": Measure("gross margin", "%"),
    "operating_margin_pct": Measure("operating margin", "%"),
    "revenue_growth_pct": Measure("revenue growth", "%", ("sales growth",)),
    "eps_growth_pct": Measure("EPS growth", "%", ("earnings growth",)),
    "revenue": Measure("revenue", "large", ("sales", "quarterly revenue")),
    "eps": Measure("EPS", "money", ("earnings per share",)),
    "pe": Measure("P/E", "", ("pe", "p/e ratio", "pe ratio")),
    "debt_to_equity": Measure("debt to equity", "", ("debt/equity", "debt to equity ratio")),
    "fcf_yield_pct": Measure("free cash flow yield", "%", ("fcf yield",)),
    "market_cap": Measure("market cap", "large"),
}
_BY_NAME = {
    name.lower(): key for key, measure in MEASURES.items() for name in (measure.name, *measure.other_names)
}
_SCALES = {"m": 6, "million": 6, "b": 9, "bn": 9, "billion": 9, "t": 12, "trillion": 12}
_CONDITION = re.compile(
    r"""(?:(?:if|when)\ )?(?:the\ )?(?P<name>.+?)\ ?(?:\b(?:is|are|falls?|drops?|go(?:es)?|rises?|closes?)\ )?
    (?:(?P<below>\b(?:below|under|less\ than)|<)|\b(?:above|over|more\ than|exceeds)|>)\ ?
    (?P<minus>[-−])?(?P<currency>[$€£])?(?P<number>(?:\d{1,3}(?:,\d{3})+|\d+)(?:\.\d+)?|\.\d+)\ ?
    (?P<suffix>%|percent|x|million|billion|trillion|bn|[mbt])?\.?""",
    re.VERBOSE,
)


@dataclass(frozen=True)
class Condition:
    measure: str
    below: bool
    threshold: Decimal

    def holds(self, value: float) -> bool:
        return value < float(self.threshold) if self.below else value > float(self.threshold)

    def __str__(self) -> str:
        measure = MEASURES[self.measure]
        number = f"{self.threshold.normalize():,f}{'%' * (measure.unit == '%')}"
        shown = measure.show(float(self.threshold)) if measure.unit == "large" else number
        return f"{measure.name} {'below' if self.below else 'above'} {shown}"


def parse_condition(typed: str) -> Condition:
    text = " ".join(typed.lower().split())[:120]
    if not (parts := _CONDITION.fullmatch(text)):
        raise UserError(
            f"{typed.strip()[:60]!r} cannot be evaluated. Write a measure, below or above, and one number, "
            'like "gross margin below 44%".'
        )
    key = _BY_NAME.get(re.sub(r"[-_]", " ", parts["name"]).removesuffix("s")) or _BY_NAME.get(parts["name"])
    if key is None:
        known = ", ".join(measure.name for measure in MEASURES.values())
        raise UserError(f"{parts['name'][:40]!r} is not a measure that is computed. Use one of: {known}.")
    number = Decimal(parts["number"].replace(",", "")).scaleb(_SCALES.get(parts["suffix"], 0))
    condition = Condition(key, bool(parts["below"]), -number if parts["minus"] else number)
    if problem := _problem(condition, parts["suffix"] or "", bool(parts["currency"])):
        raise UserError(f"{typed.strip()[:60]!r} cannot be evaluated: {problem}.")
    return condition


def _problem(condition: Condition, suffix: str, has_currency: bool) -> str:
    measure, threshold = MEASURES[condition.measure], condition.threshold
    is_percent = suffix in {"%", "percent"}
    if measure.unit == "%" and (has_currency or (not is_percent and (suffix or 0 < abs(threshold) < 1))):
        return f"{measure.name} is a percentage, so write it like 20%"
    if measure.unit != "%" and is_percent:
        return f"{measure.name} is not a percentage"
    if (measure.unit == "large") != (abs(threshold) >= 1_000_000 and (suffix in _SCALES or not suffix)):
        return f"write {measure.name} like {'90 billion' if measure.unit == 'large' else '25'}"
    if not measure.from_accounts and (threshold <= 0 or (measure.unit == "%" and threshold >= 100)):
        return f"{measure.name} can never cross that level"
    return "the number is too large" if threshold.adjusted() > 14 else ""
