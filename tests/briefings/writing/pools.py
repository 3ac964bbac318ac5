"""Made-up pools and opinions, composed with no database."""

from datetime import date

from audit.model_io import PERSONA_SLOTS
from briefings.compose import compose
from debate.decisions.evidence import Item
from debate.decisions.review import Claim, Review, votes_of
from debate.decisions.rulebook import apply_rulebook
from research.findings import Fact

TODAY = date(2026, 4, 30)
RELEASED = "Acme Sensors, Inc. published its results."
CALLED = "Acme Sensors, Inc. held its earnings call."


def fact(topic, text, materiality=0.7, day=TODAY, **details):
    if topic.startswith(("event.", "results.", "signal.")):
        details.setdefault("document_id", 1)
    return Fact(topic, text, "A source", day, materiality, **details)


def quote(text, topic="results", materiality=0.7, **details):
    return fact(f"signal.{topic}", text, materiality, values={"confidence": 0.9}, **details)


def says(text, *evidence, leans="bullish", why="", thesis=""):
    return Claim(text, evidence, leans, True, "", why, thesis)


def briefing_of(
    *facts, subject="Acme Sensors, Inc. (ACME)", events=None, told=None, sessions=None, **opinions
):
    """The facts are E1, E2 and so on. A persona with no opinion given is neutral, and claims nothing."""
    items = {
        f"E{number}": Item(f"E{number}", each, new=each.date == TODAY) for number, each in enumerate(facts, 1)
    }
    if events is None:
        events = [each.text for each in facts if each.topic.startswith("event.")]
    reviews = {persona: opinions.get(persona, Review((), "neutral", "weak")) for persona in PERSONA_SLOTS}
    ruling = apply_rulebook(votes_of(reviews), frozenset(events), told)
    return compose(subject, ruling, reviews, items, events, [], told=told, sessions=sessions)


def lines_of(briefing, name):
    return [line.fact for section in briefing.sections if section.name == name for line in section.lines]
