from argparse import ArgumentParser
from typing import Any

from django.conf import settings
from django.db.models import Q
from django.utils.timezone import localtime

from audit.base.errors import UserError
from finagent.management import base
from finagent.management.base import Result
from research.companies import find_company
from research.downloads import shown
from research.models import Feed
from research.sources import feeds


class Command(base.Command):
    help = "Follow newsletters, podcasts and transcript feeds by RSS or Atom."

    def add_arguments(self, parser: ArgumentParser) -> None:
        actions = parser.add_subparsers(dest="action")
        add = self.add_action(actions, "add", "follow a feed")
        add.add_argument("url")
        add.add_argument("--ticker", help="the company that every entry is about")
        remove = self.add_action(actions, "remove", "stop following a feed; its documents stay")
        remove.add_argument("feed", help="its number, title or address")
        self.add_action(actions, "list", "show each feed with its last success and last error")

    def run(self, **options: Any) -> Result:
        if options["action"] == "add":
            return _add(options["url"], options["ticker"])
        if options["action"] == "remove":
            return _remove(options["feed"].strip())
        rows = [_row(feed) for feed in Feed.objects.with_status().select_related("company")]
        return Result(
            rows, _table(rows) if rows else "No feeds yet. Follow one with `finagent feeds add URL`."
        )


def _add(url: str, ticker: str | None) -> Result:
    feed = feeds.follow(url, find_company(ticker) if ticker else None)
    later = " It is first fetched once you are online." if settings.FINAGENT_OFFLINE else ""
    row = _row(Feed.objects.with_status().get(pk=feed.pk))
    return Result(row, f"Following {feed}. `finagent research` takes its entries.{later}")


def _remove(typed: str) -> Result:
    named = Q(url__in=[typed, f"https://{typed}"]) | Q(title__iexact=typed)
    found = list(Feed.objects.filter(Q(pk=typed) if typed.isdecimal() else named))
    if len(found) != 1:
        raise UserError(
            f"{typed!r} names {len(found) or 'no'} feeds. Use its number from `finagent feeds list`."
        )
    feeds.unfollow(found[0])
    return Result({"removed": shown(found[0].url)}, f"No longer following {found[0]}. Its documents stay.")


def _row(feed: Any) -> dict[str, Any]:
    return {
        "id": feed.pk,
        "title": str(feed),
        "url": shown(feed.url),
        "ticker": feed.company.ticker if feed.company else None,
        "last_success": feed.last_success,
        "last_error": feed.last_error or None,
    }


def _table(rows: list[dict[str, Any]]) -> Any:
    from rich.table import Column, Table

    table = Table("#", Column("Feed", overflow="fold"), "Last success", "Last error", box=None)
    for row in rows:
        about = f" ({row['ticker']})" if row["ticker"] else ""
        success = f"{localtime(row['last_success']):%Y-%m-%d %H:%M}" if row["last_success"] else "never"
        table.add_row(str(row["id"]), f"{row['title']}{about}\n{row['url']}", success, row["last_error"])
    return table
