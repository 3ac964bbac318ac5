"""Five rule-based analysts. They need no model, and are the baseline that model personas must beat."""

from collections.abc import Callable, Sequence
from dataclasses import replace

from debate.decisions.answer_schema import Answer, DraftClaim
from debate.decisions.evidence import Item
from research.findings import Fact

VETO_TOPICS = {"event.red_flag", "event.departure", "event.legal", "signal.legal", "signal.management"}
DANGER_TOPICS = {*VETO_TOPICS, "event.allegation", "event.distress", "event.incident", "signal.risk"}
GRAVE = 0.8
"""The materiality from which a fresh danger earns the veto."""
NEW_WEIGHT = 3
STATED_TOPICS = {"results.headline", "results.growth", "price.move", "price.move_size", "price.extended"}
"""A briefing opens with these, so they are claimed last."""
ADVOCATE_BIAS = 0.15
GROWTH_TURN = 5
"""The points by which revenue growth must turn to change the fundamentals analyst's mind."""
LEANS = {1: "bullish", -1: "bearish", 0: "neutral"}


def analyse(persona: str, items: Sequence[Item]) -> Answer:
    evidence = [item for item in items if not item.fact.topic.startswith(("portfolio.", "peer."))]
    evidence.sort(key=_weight, reverse=True)
    if not any(item.fact.values.get("is_all_cash") for item in evidence):
        return _ANALYSTS[persona](evidence)
    # A cash offer has set the price, so neither its jump nor the business points anywhere.
    answer = _ANALYSTS[persona]([replace(item, fact=_without_gain(item.fact)) for item in evidence])
    return answer if answer.veto else answer.model_copy(update={"stance": "neutral", "conviction": "weak"})


def _without_gain(fact: Fact) -> Fact:
    return replace(fact, direction=0) if fact.topic.startswith("price.") else fact


def _bull(items: Sequence[Item]) -> Answer:
    case = [item for item in items if item.fact.direction > 0] or items
    return _answer(case, items, _balance(items) + ADVOCATE_BIAS, "Bad news that outweighs the good.")


def _bear(items: Sequence[Item]) -> Answer:
    case = [item for item in items if item.fact.direction < 0] or items
    return _answer(case, items, _balance(items) - ADVOCATE_BIAS, "Good news that outweighs the bad.")


def _fundamentals(items: Sequence[Item]) -> Answer:
    own = _about(items, "results.", "fundamentals.", "signal.results", "signal.guidance")
    turn = _turn(own, "revenue_growth_pct", "Revenue growth", GROWTH_TURN)
    return _answer(own, own, _balance(own), turn or "A turn in growth, margins or guidance.")


def _market(items: Sequence[Item]) -> Answer:
    own = _about(items, "price.", "options.")
    return _answer(own, own, _balance(own), "A turn in the trend against SPY.")


def _risk(items: Sequence[Item]) -> Answer:
    dangers = [item for item in items if item.fact.topic in DANGER_TOPICS and item.fact.direction < 0]
    fresh = [item for item in dangers if item.new]
    if grave := [item for item in fresh if item.fact.topic in VETO_TOPICS and item.fact.materiality >= GRAVE]:
        answer = _answer(grave, grave, -1.0, "A filing that settles the matter.")
        return answer.model_copy(update={"veto": True})
    # Every company lists dangers, so old ones only take the edge off the overall balance.
    case = dangers or _about(items, "price.drawdown", "price.volatility", "fundamentals.debt") or items
    score = min(_balance(items) / 2, _balance(fresh)) if fresh else _balance(items) / 2
    return _answer(case, items, score, "A fresh legal, accounting or management problem.")


def _turn(items: Sequence[Item], figure: str, name: str, points: int) -> str:
    """Returns, as a tripwire, a move of the percentage against the items' balance. Empty if they lack it."""
    value = next((item.fact.values[figure] for item in items if figure in item.fact.values), None)
    if value is None:
        return ""
    side, level = ("above", value + points) if _balance(items) < 0 else ("below", value - points)
    return f"{name} {side} {round(level)}%."


def _about(items: Sequence[Item], *topics: str) -> list[Item]:
    return [item for item in items if item.fact.topic.startswith(topics)]


def _weight(item: Item) -> float:
    return item.fact.materiality * (NEW_WEIGHT if item.new else 1)


def _balance(items: Sequence[Item]) -> float:
    """Scores the items from -1 (all bad) to 1 (all good). The added 1 keeps one item from being decisive."""
    pointed = [item for item in items if item.fact.direction]
    return sum(item.fact.direction * _weight(item) for item in pointed) / (sum(map(_weight, pointed)) + 1)


def _answer(case: Sequence[Item], weighed: Sequence[Item], score: float, would_change_mind: str) -> Answer:
    side = 0 if abs(score) < 0.25 else 1 if score > 0 else -1
    # What is old is in the price, so only something new makes a conviction strong.
    backed_by_news = any(item.new and item.fact.direction == side for item in weighed)
    conviction = (
        "strong" if abs(score) >= 0.55 and backed_by_news else "moderate" if abs(score) >= 0.4 else "weak"
    )
    claims = [
        DraftClaim.model_validate(
            {"text": item.statement, "evidence": [item.id], "leans": LEANS[item.fact.direction]}
        )
        for item in sorted(case, key=lambda item: (item.fact.topic in STATED_TOPICS, not item.has_figures))[
            :3
        ]
    ]
    return Answer.model_validate(
        {
            "claims": claims,
            "stance": LEANS[side],
            "conviction": conviction,
            "would_change_mind": would_change_mind,
        }
    )


_ANALYSTS: dict[str, Callable[[Sequence[Item]], Answer]] = {
    "bull": _bull,
    "bear": _bear,
    "fundamentals": _fundamentals,
    "market": _market,
    "risk": _risk,
}
