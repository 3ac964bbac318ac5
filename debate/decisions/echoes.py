"""Finds the quotes that only say again what the results state, which a full pool leaves out first."""

from collections.abc import Sequence
from decimal import Decimal

from research.documents.rules.vocabulary import DRIVER
from research.financials.figure import Figure
from research.findings import Fact
from research.parsed import CELL
from research.text.amounts import Amount, Unit
from research.text.ranges import amounts_in


def echoes(facts: Sequence[Fact]) -> set[str]:
    """Returns their texts. A quote that gives a cause, or any other figure, is none."""
    stated = [
        figure
        for fact in facts
        if fact.topic.startswith("results.") and not fact.company
        for figure in fact.figures
        if not figure.is_guidance
    ]
    quotes = (fact for fact in facts if fact.is_quote and fact.topic == "signal.results" and not fact.earlier)
    return {fact.text for fact in quotes if stated and _is_echo(fact.text, stated)}


def _is_echo(text: str, stated: Sequence[Figure]) -> bool:
    if CELL in text:
        name = text.partition(CELL)[0].strip().casefold()
        return any(name == figure.segment.casefold() for figure in stated)
    amounts = [phrase.amount for phrase in amounts_in(text, ranges=False)]
    if not amounts or DRIVER.search(text):
        return False
    return all(any(_rounds(amount, figure) for figure in stated) for amount in amounts)


def _rounds(amount: Amount, figure: Figure) -> bool:
    """Whether the amount is the figure, that of a year earlier or its growth, as prose would round it."""
    values: list[Decimal | None] = [figure.change] if amount.unit == Unit.PERCENT else []
    if (amount.unit == Unit.PERCENT) == (figure.amount.unit == Unit.PERCENT):
        values += [figure.value, figure.year_ago]
    return any(abs(abs(value) - abs(amount.middle)) <= amount.step / 2 for value in values if value)
