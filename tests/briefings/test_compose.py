from datetime import date

import pytest

from audit.model_io import PERSONA_SLOTS
from briefings.compose import compose
from debate.decisions.evidence import Item
from debate.decisions.review import Review
from debate.decisions.rulebook import apply_rulebook
from research.findings import Fact


@pytest.mark.parametrize(
    ("kept", "ending"), [(3, "“Revenue was $46 billion, up 56%.” [E1, E3]"), (2, "[E1]")]
)
def test_what_is_new_in_a_report_is_its_results_and_not_an_old_trouble(kept, ending):
    facts = [
        ("event.report", "Acme filed its quarterly report.", 0.7),
        ("signal.risk", "In April we took a $4 billion charge.", 0.95),
        ("signal.results", "Revenue was $46 billion, up 56%.", 0.9),
    ]
    items = {
        f"E{number}": Item(
            f"E{number}", Fact(topic, text, "10-Q", date(2025, 8, 27), worth, document_id=1), True
        )
        for number, (topic, text, worth) in enumerate(facts[:kept], 1)
    }
    opinions = dict.fromkeys(PERSONA_SLOTS, Review(abstention="Down."))
    briefing = compose("Acme", apply_rulebook([], frozenset()), opinions, items, [facts[0][1]], [])
    assert briefing.text.startswith(f"Acme filed its quarterly report. {ending}")
