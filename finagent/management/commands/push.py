from argparse import ArgumentParser
from dataclasses import asdict
from typing import Any

from django.utils import timezone

from briefings.notifications import outbox
from finagent.management import base


class Command(base.Command):
    help = "Send a test to the phone, or show how pushes are going."

    def add_arguments(self, parser: ArgumentParser) -> None:
        actions = parser.add_subparsers(dest="action")
        self.add_action(actions, "test", "send a test to every device and Apprise URL")
        self.add_action(actions, "status", "show the recipients, the last push and what has not arrived")

    def run(self, **options: Any) -> base.Result:
        return _test() if options["action"] == "test" else _status()


def _test() -> base.Result:
    tried = outbox.send_test()
    rows = [{"to": each.label, "sent": not each.error, "error": each.error or None} for each in tried]
    failed = any(each.error for each in tried)
    return base.Result(rows, "\n".join(each.result for each in tried), exit_code=int(failed))


def _status() -> base.Result:
    status = outbox.status(timezone.now())
    last = f"{timezone.localtime(status.last_push):%Y-%m-%d %H:%M %Z}" if status.last_push else "never"
    lines = [
        f"Pushes go to: {', '.join(status.channels)}." if status.channels else outbox.NO_CHANNEL,
        f"Last push: {last}. Waiting: {status.pending}. Failed lately: {status.failed}.",
        *status.problems,
    ]
    return base.Result(asdict(status), "\n".join(lines))
