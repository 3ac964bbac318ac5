"""Queues notices of red flags that a filing's form alone shows. They need no debate and no budget."""

from datetime import datetime

from django.conf import settings
from django.db.models import Exists, F, OuterRef

from audit.base.days import new_york_day
from briefings import push
from briefings.models import Notice
from briefings.notifications.outbox import queue_notice
from debate.decisions.materiality import RED_FLAG_ITEMS, SUBSTANTIVE_ITEMS, red_flags
from research.models import Document, Signal
from research.trading_days import fresh_since

REMOVAL_FORM = "25-NSE"


def queue_notices(now: datetime) -> list[Notice]:
    """Queues a notice for each red flag in held companies' fresh filings. Returns the new notices."""
    if not (settings.FINAGENT_RED_FLAGS and push.recipients()):
        return []
    computed = Signal.objects.filter(document=OuterRef("pk"), reader="code", material=True)
    filings = (
        Document.objects.exclude(form="")
        .filter(published_at__range=(fresh_since(now), now))
        .filter(companies__holding__isnull=False, companies__is_fund=False)
        .annotate(ticker=F("companies__ticker"), marked=Exists(computed))
        .defer("text", "parts")
        .order_by("id")
    )
    notices = []
    for filing in filings:
        flags, deed = _read(filing, filing.marked)
        day = new_york_day(filing.published_at or now)
        # Not the document's id: a filing and its exhibits, or a copy ingested by hand, are one piece of news.
        key = f"red_flag:{filing.ticker}:{day}:{'+'.join(flags)}"
        if flags and not Notice.objects.filter(key=key).exists():
            title = f"{filing.ticker} red flag: {', '.join(flags)}"
            body = (
                f"On {day:%b} {day.day}, {deed}. This is read off the filing's form: no model has weighed it."
            )
            notices.append(
                queue_notice(Notice.Kind.RED_FLAG, key, title, body, f"/documents/{filing.pk}/", now)
            )
    return notices


def _read(filing: Document, marked: bool) -> tuple[list[str], str]:
    if filing.form == REMOVAL_FORM:
        # Most of these are bonds that fell due. Its parser marks the ones that are the stock itself.
        deed = f"its exchange gave notice that it is removing the stock from listing (Form {REMOVAL_FORM})"
        return ["delisting"] if marked else [], deed
    flags = sorted(set(red_flags(filing.form, filing.items)))
    if items := [item for item in filing.items if item in RED_FLAG_ITEMS]:
        meanings = " and ".join(f"{SUBSTANTIVE_ITEMS[item][1]} (Item {item})" for item in items)
        return flags, f"it filed an {filing.form} reporting {meanings}"
    return flags, f"it told the SEC that a report will be late (Form {filing.form})"
