from typing import Any

from django import template

from debate.decisions.tripwires import MEASURES
from debate.inputs import theses
from research.models import Company

register = template.Library()


@register.inclusion_tag("briefings/thesis.html")
def thesis_card(company: Company) -> dict[str, Any]:
    return {
        "company": company,
        "thesis": theses.thesis_of(company),
        "longest": theses.MAX_THESIS,
        "tripwires": theses.tripwire_states(company),
        "measures": [measure.name for measure in MEASURES.values()],
    }
