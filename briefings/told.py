"""What the owner has already been told."""

from datetime import datetime

from briefings.models import Briefing
from debate.rulebook import Told
from research.models import Company


def last_told(company: Company, as_of: datetime, *, historical: bool) -> Told | None:
    briefings = Briefing.objects.filter(
        outcome=Briefing.Outcome.BRIEFED, debate__company=company, debate__historical=historical
    )
    if historical:
        briefings = briefings.filter(debate__as_of__lte=as_of)
    briefing = briefings.select_related("debate__verdict").order_by("debate__as_of", "id").last()
    if briefing is None:
        return None
    verdict = briefing.debate.verdict
    return Told(verdict.direction, verdict.strength, verdict.veto, briefing.debate.event_keys)
