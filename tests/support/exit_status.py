"""Runs, in this process, a command that reports a fault by exiting non-zero."""

import io
import json

from django.core.management import call_command


def run_for_status(name):
    """Its JSON, whose `ok` must agree with its exit status."""
    out, status = io.StringIO(), 0
    try:
        call_command(name, "--json", stdout=out, stderr=io.StringIO())
    except SystemExit as stopped:
        status = stopped.code
    report = json.loads(out.getvalue())
    assert status == (0 if report["ok"] else 1)
    return report
