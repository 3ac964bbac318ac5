"""Checks the stored briefings against what the event log says of them."""

import hashlib
import json
from dataclasses import replace

from audit import integrity
from audit.log import loggable
from audit.models import Event
from briefings.models import Briefing

MOST_NAMED = 10


def content_hash(briefing: Briefing) -> str:
    return hashlib.sha256(json.dumps(briefing.content, sort_keys=True).encode()).hexdigest()


def verify_record(expected_hash: str = "") -> integrity.Verification:
    """Verifies the whole log, and that each briefing in it is stored as it was logged."""
    log = integrity.verify(expected_hash=expected_hash)
    # Oldest first, so that a judge's later ruling replaces the earlier entry.
    entries = Event.objects.filter(kind="briefing").order_by("id").values_list("debate_id", "id")
    problems = [problem for debate, entry in dict(entries).items() if (problem := _problem(debate, entry))]
    return replace(log, problems=(*log.problems, *problems[:MOST_NAMED]))


def _problem(debate_id: int | None, event_id: int) -> str:
    if not (briefing := Briefing.objects.filter(debate=debate_id).first()):
        return f"The briefing of debate {debate_id} was removed."
    logged = Event.objects.get(pk=event_id).payload
    stored = {"text": briefing.text, "outcome": briefing.outcome, "content_hash": content_hash(briefing)}
    # The log's copy has secrets blanked, and the owner's secrets may have changed since.
    same = all(logged[name] in (value, loggable(value)) for name, value in stored.items() if name in logged)
    rewritten_since = Event.objects.filter(kind="briefing", debate_id=debate_id, pk__gt=event_id)
    return "" if same or rewritten_since.exists() else f"Briefing {briefing.pk} is not the one in the log."
