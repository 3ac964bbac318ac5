import os
import sys
from argparse import ArgumentParser
from typing import Any

from audit.base.errors import ChoiceNeeded, UserError
from briefings.push.address import pages_address, warning
from briefings.push.keys import ensure_web_push_keys
from finagent.first_run import phone_address, questions, settings_file, steps
from finagent.first_run.interview import Interview
from finagent.management import base
from research.models import Holding
from research.portfolio.account_choice import Route
from research.portfolio.importing import Import, read_files

PASSWORD = "DJANGO_SUPERUSER_PASSWORD"
# Keys have no flag: other users of the machine can read a command's arguments.
FLAGS = {"sec_contact": questions.SEC, "budget": questions.BUDGET, "base_url": questions.ADDRESS}


class Command(base.Command):
    help = (
        "Guided set-up: keys, holdings, login, phone. Safe to run again. Keys in the environment are saved."
    )

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("--sec-contact", metavar="TEXT", help="your name and e-mail address, for the SEC")
        parser.add_argument("--budget", metavar="USD", help="the most to spend on models a day")
        parser.add_argument("--base-url", metavar="URL", help="where the phone reaches the pages")
        parser.add_argument(
            "--holdings",
            metavar="FILE",
            action="append",
            help="a broker's export, or a plain list; may be repeated",
        )
        parser.add_argument(
            "--user", metavar="NAME", help=f"create the login, with the password in {PASSWORD}"
        )
        parser.add_argument("--test-push", action="store_true", help="send a test to each phone")
        parser.add_argument(
            "--no-input", action="store_true", help="ask nothing, as when there is no terminal"
        )

    def run(self, **options: Any) -> base.Result:
        asking = not options["no_input"] and bool(sys.stdin) and sys.stdin.isatty() and sys.stderr.isatty()
        name = options["user"] or os.environ.get("DJANGO_SUPERUSER_USERNAME", "")
        self._take_what_was_passed(options, name, asking)
        ensure_web_push_keys()
        if asking:
            try:
                Interview(self.progress).run(name)
            except (KeyboardInterrupt, EOFError):
                self.progress.print("\nStopped. Your answers so far are saved: run `finagent init` to go on.")
                raise SystemExit(130) from None
        return _summary(steps.send_test_push() if options["test_push"] else [])

    def _take_what_was_passed(self, options: dict[str, Any], name: str, asking: bool) -> None:
        """Saves the values from flags and the environment, after validating all of them."""
        flagged = [(question, options[flag]) for flag, question in FLAGS.items() if options[flag] is not None]
        values = steps.from_environment() | steps.checked(flagged)
        if options["base_url"]:
            values |= phone_address.listener_for(values[questions.ADDRESS.name])
        password = os.environ.get(PASSWORD, "")
        new_login = bool((name or password) and not steps.owner())
        if new_login:
            if not (asking or (name and password)):
                raise UserError(f"A login needs both --user NAME and {PASSWORD}. There is no default.")
            if name:
                steps.check_name(name)
            if password:
                steps.check_password(password)
        if options["holdings"]:
            self.progress.print(_imported(options["holdings"]))
        settings_file.save(values)
        if new_login and name and password:
            steps.create_owner(name, password)


def _imported(paths: list[str]) -> str:
    try:
        return steps.import_holdings(Import(read_files(paths), Route.INIT))
    except ChoiceNeeded as error:
        remedy = "Nothing was saved. Say which with `finagent holdings import FILE --account NAME`."
        raise UserError(f"{error.problem} {remedy}") from None


def _summary(pushes: list[str]) -> base.Result:
    saved, held, user = settings_file.saved(), Holding.objects.count(), steps.owner()
    address = saved.get(questions.ADDRESS.name, pages_address())
    warnings = [found] if (found := warning(address)) else []
    to_do = {
        "finagent holdings import FILE": "" if held else "add what you hold",
        "finagent createsuperuser": "" if user else "make a login for the pages",
        "finagent doctor": "try each service that you set up",
        "finagent brief": "check your holdings now",
        "finagent serve": f"run it all, with pages at {address}",
    }
    to_do = {command: why for command, why in to_do.items() if why}
    lines = [
        *pushes,
        f"\nSettings  {settings_file.path()} (mode 600)",
        *(f"          {name}" for name in saved),
        f"Holdings  {held}",
        f"Login     {user or 'none'}",
        *(f"\n{line}" for line in warnings),
        *(["\nAddresses for `finagent init --base-url`:", *phone_address.choices()] if warnings else []),
        "\nNext:",
        *(f"  {command:31}{why}" for command, why in to_do.items()),
    ]
    data = {
        "file": str(settings_file.path()),
        "saved": list(saved),
        "holdings": held,
        "user": user and user.username,
        "test_pushes": pushes,
        "warnings": warnings,
        "next": list(to_do),
    }
    return base.Result(data, "\n".join(lines))
