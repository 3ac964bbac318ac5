"""Composes a stored debate's briefing. Live debates and replays both come this way."""

from collections.abc import Mapping

from briefings.compose import Composition, compose
from debate.models import Debate
from debate.review import Review
from debate.rulebook import Ruling


def draft(debate: Debate, ruling: Ruling, opinions: Mapping[str, Review]) -> Composition:
    return compose(
        debate.subject,
        ruling,
        opinions,
        debate.evidence(),
        [event["text"] for event in debate.events],
        debate.pool.gaps,
        told=debate.told(),
        rules_only=debate.rules_only,
    )
