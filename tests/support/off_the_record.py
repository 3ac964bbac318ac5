"""For commands that must leave the live record alone, and that print a result even when they fail."""

import io
import json

import pytest
from django.apps import apps
from django.core.management import call_command


def live_record():
    """Every row but the log, the ledger and the results of evaluations."""
    return {
        model.__name__: list(model.objects.order_by("pk").values())
        for model in apps.get_models()
        if model._meta.app_label in ("research", "debate", "briefings") and model.__name__ != "Evaluation"
    }


def run_failing(name, *arguments):
    """The exit code and the JSON."""
    out = io.StringIO()
    with pytest.raises(SystemExit) as exited:
        call_command(name, *arguments, "--json", stdout=out, stderr=io.StringIO())
    return exited.value.code, json.loads(out.getvalue())
