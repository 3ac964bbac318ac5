from argparse import ArgumentParser
from typing import Any

from django.utils import timezone

from briefings.attention.lines import event_json
from briefings.attention.receipts import mark_shown
from briefings.models import Delivery
from briefings.notifications import outbox
from briefings.notifications.morning import morning_status, queue_status
from debate.models import HoldingEvent
from finagent.management import base


class Command(base.Command):
    help = "Show the morning note: what needs you and why, how the portfolio moved, and what was not checked."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument(
            "--send", action="store_true", help="push it too, unless today's has gone already"
        )

    def run(self, **options: Any) -> base.Result:
        now = timezone.now()
        status = morning_status(now)
        tickers = status.tickers
        data: dict[str, Any] = {
            "text": status.text,
            "needs_you": tickers["briefed"],
            "quiet": tickers["quiet"],
            "held_back": sorted(tickers["held_back"] + tickers["unjudged"]),
            "unjudged": tickers["unjudged"],
            "not_checked": tickers["not_checked"],
            "events": [event_json(event) for event in status.events],
        }
        mark_shown(status.events, HoldingEvent.ToldBy.COMMAND, in_note=True)
        if not options["send"]:
            return base.Result(data, status.text)

        outbox.require_channel()
        notice = queue_status(status, now)
        tried = outbox.deliver_now(notice, now)
        deliveries = list(notice.deliveries.order_by("id"))
        results = [
            f"Already sent to {delivery.label} today."
            if delivery.state == Delivery.State.SENT and delivery not in tried
            else delivery.result
            for delivery in deliveries
        ]
        data |= {"sent": sum(delivery.state == Delivery.State.SENT for delivery in tried), "results": results}
        failed = any(delivery.error for delivery in tried)
        return base.Result(data, "\n".join([status.text, "", *results]), exit_code=int(failed))
