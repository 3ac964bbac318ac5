"""Two ways to run a command: in this process, which is quick, or as the owner does."""

import io
import json
import os
import subprocess
import sys

from django.core.management import call_command

from tests.support.samples import ROOT


def run_json(name, *arguments):
    out = io.StringIO()
    call_command(name.replace("-", "_"), *map(str, arguments), "--json", stdout=out, stderr=io.StringIO())
    return json.loads(out.getvalue())


def run_text(name, *arguments):
    out = io.StringIO()
    call_command(name.replace("-", "_"), *map(str, arguments), stdout=out, stderr=io.StringIO())
    return out.getvalue()


def command_line(*arguments):
    return [sys.executable, str(ROOT / "manage.py"), *map(str, arguments)]


def environment(**variables):
    """This test's home, offline, plus the given variables."""
    return {**os.environ, "DJANGO_SETTINGS_MODULE": "finagent.settings", **variables}


def run_process(*arguments, **variables):
    return subprocess.run(
        command_line(*arguments),
        env=environment(**variables),
        stdin=subprocess.DEVNULL,
        capture_output=True,
        text=True,
        timeout=300,
    )
