"""Makes a row of any model, with parents of its own, so that a list that queries per row is found out."""

import itertools
from datetime import UTC, datetime, timedelta

from django.db import models

from audit.log import record
from audit.model_io import SLOTS
from audit.models import Event

NOON = datetime(2026, 6, 15, 16, tzinfo=UTC)
_numbers = itertools.count(1)
SHAPES = {
    "briefings.Briefing": lambda: {"content": {"headline": "A headline"}},
    "briefings.Delivery": lambda: {"notice": None},
    "briefings.Evaluation": lambda: {"routes": dict.fromkeys(SLOTS, "rules")},
    "debate.Opinion": lambda: {"claims": [{"text": "A claim.", "evidence": ["E1"], "stands": False}]},
    "debate.Debate": lambda: {"closed_at": None},
    "debate.HoldingEvent": lambda: {"evidence": {"text": "It happened."}},
    "debate.Tripwire": lambda: {"measure": "close"},
    "debate.Verdict": lambda: {"rules": ["three_agree"]},
    "audit.ModelCall": lambda: {"request": None, "reply": None},
}
"""What a field's type does not say."""


def make_row(model):
    if model is Event:
        return record("example", ticker="ACME", debate_id=1, words="Some words.")
    values = SHAPES.get(model._meta.label, dict)()
    for field in model._meta.concrete_fields:
        if field.name not in values and not field.auto_created and field.related_model is not model:
            values[field.name] = _value(field)
    row = model.objects.create(**values)
    for field in model._meta.many_to_many:
        getattr(row, field.name).add(make_row(field.related_model))
    return row


def _value(field):
    number = next(_numbers)
    if field.is_relation:
        return make_row(field.related_model)
    if field.choices:
        return field.choices[0][0]
    if field.has_default():
        return field.get_default()
    by_type = {
        # All in one day, since the date bar takes a query more over several years.
        models.DateTimeField: NOON - timedelta(seconds=number),
        models.DateField: NOON.date() - timedelta(days=number),
        models.DurationField: timedelta(seconds=1),
        models.BooleanField: False,
        models.JSONField: [],
        models.BinaryField: b"",
        models.URLField: f"http://127.0.0.1/{number}",
        models.CharField | models.TextField: f"X{number}",
    }
    return next((value for kind, value in by_type.items() if isinstance(field, kind)), number)
