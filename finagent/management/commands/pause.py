from argparse import ArgumentParser
from typing import Any

from audit.base.days import NEW_YORK
from audit.pause import pause
from finagent.management import base


class Command(base.Command):
    help = "Stop all model spending until `resume`. Calls already under way finish."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("reason", nargs="*", help="a note for the log")

    def run(self, **options: Any) -> base.Result:
        current = pause(" ".join(options["reason"]))
        since = f"{current.paused_at.astimezone(NEW_YORK):%Y-%m-%d %H:%M %Z}"
        why = f" ({current.reason})" if current.reason else ""
        return base.Result(
            {"paused": True, "since": current.paused_at, "reason": current.reason},
            f"Paused since {since}{why}. No model is called until you run `finagent resume`.",
        )
