from argparse import ArgumentParser
from dataclasses import asdict
from datetime import timedelta
from pathlib import Path
from typing import Any

from django.utils import timezone

from audit.base.days import new_york_day
from audit.base.errors import UserError
from finagent.management import base

MOST_DAYS = 3650


class Command(base.Command):
    help = "Show what is coming: results, ex-dividend dates, and the dates that documents name."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("--days", type=int, default=MOST_DAYS, help="only this many days ahead")
        parser.add_argument("--as-of", type=base.moment, metavar="TIME", help="as it was known then")
        parser.add_argument("--ics", type=Path, metavar="FILE", help="also write an iCalendar file")

    def run(self, **options: Any) -> base.Result:
        from briefings.calendar.entries import calendar, refresh_dates
        from briefings.calendar.ical import as_icalendar
        from briefings.calendar.preview import previews
        from briefings.calendar.wording import AHEAD, show_calendar

        if not 0 <= options["days"] <= MOST_DAYS:
            raise UserError(f"--days must be from 0 to {MOST_DAYS}.")
        now = options["as_of"] or timezone.now()
        if not 1990 <= now.year <= 2200:
            raise UserError(f"--as-of is in the year {now.year}: check it.")
        for failure in refresh_dates(now):
            self.progress.print(failure, soft_wrap=True)
        today = new_york_day(now)
        until, whole = today + timedelta(days=options["days"]), calendar(now)
        entries = [entry for entry in whole if entry.date <= until]
        if path := options["ics"]:
            try:
                path.expanduser().write_bytes(as_icalendar(whole, now, until))
            except OSError as error:
                raise UserError(f"Cannot write {path} ({error.strerror}).") from error
            self.progress.print(f"Wrote {path}.", soft_wrap=True)
        previewed = previews(entries, now, today + AHEAD)
        rows = [asdict(entry) | {"preview": previewed.get(entry, [])} for entry in entries]
        return base.Result(rows, show_calendar(entries, previewed))
