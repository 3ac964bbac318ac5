"""Follows newsletters, podcasts and transcripts that arrive by RSS or Atom."""

from contextlib import suppress
from dataclasses import asdict
from datetime import datetime, timedelta
from functools import partial
from typing import Any

from django.db import transaction

from audit.base.errors import UserError
from audit.log import record
from research.documents.parsers.feed import EntitiesRefused, Entry, read_feed
from research.downloads import download, site
from research.errors import SourceError
from research.fetches import refresh
from research.models import Company, Feed, FeedItem, LastFetch
from research.sources import feed_items
from research.sources.source import Outcome, Source

INTERVAL = timedelta(minutes=55)
BACKLOG = 10
"""How many of a feed's entries its first poll takes, newest first."""
NEW_A_POLL = 50
"""More than this many at once means that the feed has renumbered its entries, or posted its archive."""


def follow(typed: str, company: Company | None = None) -> Feed:
    """Follows a feed. Online, a new feed is fetched at once, and is not kept if it cannot be read."""
    url = _address(typed.strip())
    feed, new = Feed.objects.update_or_create(url=url, defaults={"company": company} if company else {})
    if new:
        record("feed.followed", feed=feed.pk, url=site(url))
        if failure := _check(feed):
            unfollow(feed)
            raise failure
    return feed


def update(feed: Feed) -> None:
    """Saves an edited feed. A new address is fetched at once, and refused if it cannot be read."""
    before = Feed.objects.get(pk=feed.pk)
    if moved := feed.url != before.url:  # The old address's cursor means nothing to the new one.
        feed.url, feed.etag, feed.last_modified = _address(feed.url), "", ""
    feed.save()
    if moved and (failure := _check(feed)):
        before.save()
        raise failure
    record("feed.changed", feed=feed.pk, url=site(feed.url), title=feed.title, company=feed.company)


def _address(typed: str) -> str:
    from urllib3.util import parse_url

    url = typed if "://" in typed or "." not in typed else f"https://{typed}"
    with suppress(ValueError):
        parts = parse_url(url)
        if parts.scheme in {"http", "https"} and parts.host and len(url.split()) == 1 and len(url) <= 1000:
            return url
    raise UserError(f"{typed[:80]!r} is not a feed's address. Write it like https://example.com/feed.")


def unfollow(feed: Feed) -> None:
    """Stops following a feed. Its documents stay."""
    with transaction.atomic():
        record("feed.unfollowed", feed=feed.pk, url=site(feed.url))
        LastFetch.objects.filter(service=Feed.SERVICE, kind=str(feed.pk)).delete()
        feed.delete()


def sources(now: datetime, eager: bool) -> list[Source]:
    feeds = Feed.objects.select_related("company")
    return [Source("feed", str(feed), partial(_poll, feed, eager), _identity(feed)) for feed in feeds]


def _check(feed: Feed, max_age: timedelta = timedelta(0)) -> SourceError | None:
    """Fetch the feed itself, and note which of its entries are new."""
    return refresh(*_identity(feed), partial(_fetch, feed), max_age=max_age)


def _identity(feed: Feed) -> tuple[str, str, str]:
    return Feed.SERVICE, str(feed.pk), feed.host[:200]


def _poll(feed: Feed, eager: bool) -> Outcome:
    failure = _check(feed, timedelta(0) if eager else INTERVAL)
    waiting = feed.items.filter(state=FeedItem.State.WAITING).order_by("id")
    errors = [feed_items.take(item, feed_items.fetch) for item in waiting if not feed_items.needs_audio(item)]
    return Outcome(errors=tuple(str(error) for error in [failure, *errors] if error))


def _fetch(feed: Feed) -> dict[str, Any]:
    cursor = {"If-None-Match": feed.etag, "If-Modified-Since": feed.last_modified}
    answer = download(feed.url, from_owner=True, headers={name: v for name, v in cursor.items() if v})
    if answer.status == 304:
        return {"new": 0}
    try:
        channel = read_feed(answer.content, site(feed.url), answer.url)
    except UserError as error:
        if isinstance(error, EntitiesRefused):
            record("download.refused", url=site(feed.url), cause=str(error))
        raise SourceError(str(error)) from None
    with transaction.atomic():
        new = _note_entries(feed, channel.entries)
        feed.title = feed.title or channel.title[:200]
        feed.etag, feed.last_modified = (answer.headers.get(name, "") for name in ("ETag", "Last-Modified"))
        feed.save(update_fields=["title", "etag", "last_modified"])
    return {"new": new}


def _note_entries(feed: Feed, entries: list[Entry]) -> int:
    states = dict(feed.items.values_list("key", "state"))
    seen = {key: (title, at) for key, title, at in feed.items.values_list("key", "title", "published_at")}
    entries = [entry.told_apart() if _reuses_id(entry, seen) else entry for entry in entries]
    new = list({entry.key: entry for entry in entries if entry.key not in states}.values())
    taken = NEW_A_POLL if states else BACKLOG
    FeedItem.objects.bulk_create(
        [FeedItem(feed=feed, **asdict(entry)) for entry in new[:taken]]
        + [FeedItem(feed=feed, key=e.key, title=e.title, state=FeedItem.State.SKIPPED) for e in new[taken:]]
    )
    for entry in entries:  # A transcript often follows its episode by some hours.
        if entry.transcripts and states.get(entry.key) == FeedItem.State.WAITING:
            feed.items.filter(key=entry.key, attempts=0).update(transcripts=entry.transcripts)
    return len(new[:taken])


def _reuses_id(entry: Entry, seen: dict[str, tuple[str, datetime | None]]) -> bool:
    """Whether a known id now has both another title and another date, which is more than an edit."""
    title, published_at = seen.get(entry.key, ("", None))
    return published_at is not None and title != entry.title and published_at != entry.published_at
