"""The `finagent` entry point: Django's management commands, with our own help and one-line errors."""

import errno
import gc
import io
import os
import sys
from difflib import get_close_matches
from importlib import import_module

from audit.base.errors import UserError

HELP = """\
usage: finagent COMMAND [options]      (finagent COMMAND --help says more)

Get started
  demo            Brief a fictional portfolio; needs no key and no network
  init            Guided set-up: keys, holdings, login, phone
  doctor          Try each configured service and say how to mend what fails
  serve           Run the service: pages, schedule and workers

Every day
  brief           Check holdings, or debate the tickers you name
  morning         Show or send the morning note
  calendar        Show coming results, dividends, votes and trials
  weekly          Show or send the weekly review
  events          List what happened, and whether you were told
  ask             Ask about a company, and get a checked answer
  mcp             Let your own assistant read what is stored
  push            Send a test to the phone, or show how pushes are going
  holdings        Add, remove, import or list holdings
  exposure        Show concentration by sector, looking through funds
  income          Show each holding's dividend, and your yearly income
  thesis          Say why you hold a stock, and set tripwires
  attention       Set how readily you are interrupted, or mute a holding

Evidence
  research        Poll every source now
  feeds           Follow newsletters and podcasts by RSS
  ingest          Store and read documents from files
  prices          Import daily prices from a file
  managers        Follow fund managers' 13F reports
  signals         Show what was read about a company
  changes         Show what changed in its latest 10-K or 10-Q
  results         Show its latest quarter against a year earlier and expectations
  guidance        Set its results against its earlier guidance
  valuation       Set its multiples against its five years and its peers

Check the agent
  lookback        Show what you would have been told, and how often
  scorecard       Show how its calls did against SPY, and what it missed
  replay          Work a debate out again, or try other models on it
  eval            Test your choice of models on fictional scenarios
  verify-claims   Run the claim check on a file of claims
  health          Is it working? Exits non-zero if not
  tick            Run or explain one turn of the schedule
  audit           Verify or export the event log

Operate
  pause, resume   Stop and restart all model spending
  backup          Write or restore a copy of everything stored
"""


# Django's own commands that the owner is sent to, and that expect the tables to exist.
NEED_DATABASE = {"changepassword", "createsuperuser", "migrate"}


def main() -> None:
    if sys.argv[1:2] != ["serve"]:  # Which has memory to save, and not time.
        # At Python's default of 700, the collector walks the modules again and again while they load.
        gc.set_threshold(50_000)
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="replace")  # A terminal that lacks a character still gets the rest.
    try:
        try:
            _run(sys.argv[1:])
        finally:
            gc.freeze()  # Or Python would walk every loaded module once more, only to exit.
            sys.stdout.flush()
    except UserError as error:
        sys.exit(f"finagent: {' '.join(str(error).split())}")
    except KeyboardInterrupt:
        sys.exit(130)
    except OSError as error:
        if error.errno not in {errno.EPIPE, errno.ENOSPC, errno.EDQUOT}:
            raise
        # Python flushes once more as it exits, and would report the same fault again.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        # A reader such as `head` leaves on purpose, so like other tools we say nothing.
        sys.exit(141 if error.errno == errno.EPIPE else "finagent: The disk is full. Free some space.")


def _run(arguments: list[str]) -> None:
    if arguments in ([], ["-h"], ["--help"], ["help"]):
        print(HELP, end="")
    elif arguments == ["--version"]:
        print(f"finagent {_version()}")
    elif arguments[0] == "help":
        _execute(arguments[1], ["--help"])
    else:
        _execute(arguments[0], arguments[1:])


def _execute(typed: str, arguments: list[str]) -> None:
    _load_settings()
    if typed == "demo" and arguments in ([], ["--json"]):  # It would set Django up only to start again.
        from django.conf import settings

        from finagent.demo.home import restart_in

        restart_in(settings.FINAGENT_HOME / "demo")

    import sqlite3

    import django
    from django.core.management import ManagementUtility, get_commands
    from django.db import DatabaseError, IntegrityError

    from finagent.database import explain_fault, prepare_database

    django.setup()
    name = typed.replace("-", "_")
    if name not in get_commands():
        ours = [command.replace("_", "-") for command, app in get_commands().items() if app == "finagent"]
        guess = "".join(f" Did you mean `{match}`?" for match in get_close_matches(typed.lower(), ours, n=1))
        raise UserError(f"There is no command {typed!r}.{guess} See `finagent --help`.")
    try:
        if name in NEED_DATABASE:
            prepare_database()
        ManagementUtility(["finagent", name, *arguments]).execute()
    except IntegrityError:
        raise  # Our mistake and not the owner's, so the traceback is wanted.
    except (DatabaseError, sqlite3.DatabaseError) as error:
        raise UserError(explain_fault(error)) from error


def _load_settings() -> None:
    try:
        import_module(os.environ.setdefault("DJANGO_SETTINGS_MODULE", "finagent.settings"))
    except UnicodeError as error:
        raise UserError("finagent.env or a credential is not UTF-8 text. Save it again as UTF-8.") from error
    except (ArithmeticError, OSError, RuntimeError, ValueError) as error:
        raise UserError(
            f"The settings cannot be read ({error}). Check FINAGENT_HOME, and finagent.env in it."
        ) from error


def _version() -> str:
    from importlib.metadata import PackageNotFoundError, version

    try:
        return version("finance-agent")
    except PackageNotFoundError:
        return "(not installed: run from its source)"
