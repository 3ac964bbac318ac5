"""The `finagent` entry point: Django's management commands, with our own help and one-line errors."""

import os
import sys

from audit.errors import UserError

HELP = """\
usage: finagent COMMAND [options]      (finagent COMMAND --help says more)

Get started
  demo            Brief a fictional portfolio; needs no key and no network
  init            Guided set-up: keys, holdings, login, phone
  doctor          Try each configured service and say how to mend what fails
  serve           Run the service: pages, schedule and workers

Every day
  brief           Check holdings, or debate the tickers you name
  morning         Show or send the morning status
  holdings        Add, remove, import or list holdings

Evidence
  research        Poll every source now
  feeds           Follow newsletters and podcasts by RSS
  ingest          Store and read documents from files
  prices          Import daily prices from a file
  managers        Follow fund managers' 13F reports
  signals         Show what was read about a company

Check the agent
  verify-claims   Run the claim check on a file of claims
  health          Is it working? Exits non-zero if not
  tick            Run or explain one turn of the schedule
  audit           Verify or export the event log

Operate
  pause, resume   Stop and restart all model spending
  backup          Write or restore a copy of everything stored
"""


def main() -> None:
    arguments = sys.argv[1:]
    if arguments in ([], ["-h"], ["--help"], ["help"]):
        print(HELP, end="")
        return
    os.environ.setdefault("DJANGO_SETTINGS_MODULE", "finagent.settings")
    if not arguments[0].startswith("-"):
        arguments[0] = arguments[0].replace("-", "_")

    from django.core.management import execute_from_command_line

    try:
        execute_from_command_line(["finagent", *arguments])
    except UserError as error:
        sys.exit(f"finagent: {' '.join(str(error).split())}")
    except KeyboardInterrupt:
        sys.exit(130)
