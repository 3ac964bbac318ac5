from typing import Any

from django import template

from debate.decisions.tripwires import SECTORS_OWN, SHOWN
from debate.inputs import theses
from research.models import Company

register = template.Library()

REFUSED = "refused_thesis_fields"


@register.inclusion_tag("briefings/thesis.html", name="thesis_card", takes_context=True)
def thesis_form(context: template.RequestContext, company: Company) -> dict[str, Any]:
    request = context.request
    refused = request.session.pop(REFUSED, {})
    return thesis_card(company) | {"refused": refused, "is_owner": request.user.is_superuser}


def thesis_card(company: Company) -> dict[str, Any]:
    return {
        "company": company,
        "thesis": theses.thesis_of(company),
        "longest": theses.MAX_THESIS,
        "tripwires": theses.tripwire_states(company),
        "measures": [*SHOWN, f"or {SECTORS_OWN}"],
    }
