"""What every command shares: a ready database, `--json`, and output that is never taken for markup."""

import json
from argparse import SUPPRESS, ArgumentParser, ArgumentTypeError
from dataclasses import dataclass
from datetime import datetime
from decimal import Decimal
from functools import cached_property
from typing import TYPE_CHECKING, Any

from django.core.management.base import BaseCommand, CommandParser
from django.core.serializers.json import DjangoJSONEncoder

from audit.base.days import NEW_YORK
from audit.base.text import printable
from finagent.database import prepare_database

if TYPE_CHECKING:
    from rich.console import Console, ConsoleOptions, RenderResult


@dataclass(frozen=True)
class Result:
    data: Any
    """What `--json` prints."""
    view: Any
    """What a person sees: a string or a rich renderable."""
    exit_code: int = 0


@dataclass(frozen=True)
class _Inert:
    """Renders a view without control codes, with which a document could control the terminal."""

    view: Any

    def __rich_console__(self, console: "Console", options: "ConsoleOptions") -> "RenderResult":
        for segment in console.render(self.view, options):
            yield segment._replace(text=printable(segment.text))


class NumberEncoder(DjangoJSONEncoder):
    def default(self, o: Any) -> Any:
        if isinstance(o, Decimal):
            return int(o) if o == o.to_integral_value() else float(o)
        return super().default(o)


def moment(text: str) -> datetime:
    """An argparse type: an ISO date or time, in New York unless it names a zone."""
    try:
        parsed = datetime.fromisoformat(text.strip())
    except ValueError:
        raise ArgumentTypeError(f"{text!r} is not a time: write it like 2025-09-02T08:00") from None
    return parsed if parsed.tzinfo else parsed.replace(tzinfo=NEW_YORK)


def one_line_errors(parser: ArgumentParser) -> None:
    def error(message: str) -> None:
        parser.exit(2, f"finagent: {message}. See `{parser.prog} --help`.\n")

    parser.error = error  # type: ignore[method-assign, assignment]


class Command(BaseCommand):
    """The base of every command. Subclasses write `run`, and raise UserError for what the owner can fix."""

    requires_system_checks = []
    suppressed_base_arguments = {
        "--version",
        "--verbosity",
        "--settings",
        "--pythonpath",
        "--traceback",
        "--no-color",
        "--force-color",
    }
    needs_database = True

    def create_parser(self, prog_name: str, subcommand: str, **kwargs: Any) -> CommandParser:
        parser = super().create_parser(prog_name, subcommand, **kwargs)
        parser.add_argument("--json", action="store_true", help="print one JSON value")
        if parser.called_from_command_line:
            one_line_errors(parser)
        return parser

    def add_action(self, actions: Any, name: str, help: str) -> ArgumentParser:
        """Add a sub-command (`holdings add`) that also takes `--json` after its name."""
        parser: CommandParser = actions.add_parser(name, help=help, description=help)
        parser.add_argument("--json", action="store_true", default=SUPPRESS, help="print one JSON value")
        if parser.called_from_command_line:
            one_line_errors(parser)
        return parser

    def run(self, **options: Any) -> Result | None:
        raise NotImplementedError

    def handle(self, *args: Any, **options: Any) -> None:
        if self.needs_database:
            prepare_database()
        result = self.run(**options)
        if result is None:
            return
        if options["json"]:
            self.stdout.write(json.dumps(result.data, cls=NumberEncoder, indent=2))
        else:
            self._console(self.stdout).print(_Inert(result.view), soft_wrap=isinstance(result.view, str))
        if result.exit_code:
            raise SystemExit(result.exit_code)

    @cached_property
    def progress(self) -> "Console":
        """The console for progress. It writes to stderr, so that stdout holds only the result."""
        return self._console(self.stderr)

    @staticmethod
    def _console(stream: Any) -> "Console":
        from rich.console import Console

        return Console(file=stream._out, markup=False, emoji=False, highlight=False)
