from argparse import ArgumentParser
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import asdict
from pathlib import Path
from typing import Any, TextIO, cast

from audit import export
from audit.base.errors import UserError
from audit.models import Event
from briefings.integrity import verify_record
from finagent.backups import owner_only
from finagent.management import base
from research.tickers import normalize_ticker

FILTERS = {"since": "at__gte", "kind": "kind", "ticker": "ticker", "debate": "debate_id"}


class Command(base.Command):
    help = "Verify or export the event log."

    def add_arguments(self, parser: ArgumentParser) -> None:
        actions = parser.add_subparsers(dest="action", required=True)
        verify = self.add_action(actions, "verify", "check that no event or briefing was altered or removed")
        verify.add_argument("--expect", default="", metavar="HASH", help="a last hash that you noted earlier")
        out = self.add_action(actions, "export", "write the events, oldest first")
        out.add_argument("file", nargs="?", type=Path, help="a new file (default: standard output)")
        out.add_argument("--format", choices=export.WRITERS, help="default: csv for a .csv file, else jsonl")
        out.add_argument("--since", type=base.moment, metavar="TIME")
        out.add_argument("--kind", help="such as model_reply")
        out.add_argument("--ticker", type=normalize_ticker)
        out.add_argument("--debate", type=int, metavar="ID")

    def run(self, **options: Any) -> base.Result | None:
        if options["action"] == "verify":
            return _verify(options["expect"])
        wanted = {field: options[name] for name, field in FILTERS.items() if options[name] is not None}
        events = Event.objects.filter(**wanted).order_by("id").iterator(100)
        if options["file"]:
            return _export_to(options["file"].expanduser(), options["format"], events)
        if options["json"]:
            return base.Result([export.row_of(event) for event in events], "")
        with suppress(BrokenPipeError):  # Piped into `head`.
            export.WRITERS[options["format"] or "jsonl"](events, cast(TextIO, self.stdout))
        return None


def _verify(expected_hash: str) -> base.Result:
    found = verify_record(expected_hash.strip().lower())
    view = (
        "\n".join(found.problems)
        or f"The log is intact: {found.events:,} events. Last hash: {found.last_hash}"
    )
    return base.Result({"ok": found.ok, **asdict(found)}, view, exit_code=0 if found.ok else 1)


def _export_to(path: Path, form: str | None, events: Iterable[Event]) -> base.Result:
    write = export.WRITERS[form or ("csv" if path.suffix.lower() == ".csv" else "jsonl")]
    try:
        with open(path, "x", encoding="utf-8", newline="", opener=owner_only) as out:
            count = write(events, out)
    except OSError as error:
        raise UserError(
            f"Cannot write {path} ({error.strerror}). Name a new file in a folder of yours."
        ) from error
    return base.Result({"events": count, "file": str(path)}, f"Wrote {count:,} events to {path}.")
