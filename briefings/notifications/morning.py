"""The morning status: a fixed template over the standings. It is free, and no model writes any of it."""

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from datetime import datetime

from django.conf import settings

from audit.base.days import NEW_YORK, new_york_day
from briefings import push
from briefings.compose import call_words
from briefings.holding_status import NEVER_LOOKED, NOT_LOOKED, STILL_DEBATING, HoldingStatus, holding_statuses
from briefings.models import Notice
from briefings.notifications.outbox import queue_notice
from research.trading_days import is_trading_day

# A reason may quote a document, a model or a provider, so it only picks one of these: the first that matches.
CAUSES = {
    re.escape(NEVER_LOOKED): "not looked at yet",
    re.escape(NOT_LOOKED): "no look since the last close",
    re.escape(STILL_DEBATING): "still being debated",
    r"^\d+ debates reached no conclusion": "debates reached no conclusion",
    r"^No current price": "no current price",
    r"^It was debated at .* cooldown": "news waits for a cooldown",
    r"^The day's limit of": "news waits for the next window",
    r"^The model worker is not running": "the model worker is down",
    r"\bpaused\b": "paused",
    r"\bbudget\b": "budget spent",
    r"^Fewer than three": "too few analysts answered",
    r"\bPrices:": "no current price",
    r"\bFilings:": "filings could not be fetched",
    r"\bDocuments:": "new documents unread",
    r"^Offline": "offline, no filing stored",
    r"\b(?i:paper)\b": "Alpaca keys are not paper keys",
    r"internal error|^The safety state could not be read": "an internal error",
    r"\bTripwires:": "a tripwire lacks its figure",
    r"^The provider is resting": "the model's provider is down",
}
OTHER_CAUSE = "see the Today page"


@dataclass(frozen=True)
class MorningStatus:
    title: str
    body: str
    tickers: dict[str, list[str]]
    """By outcome."""

    @property
    def text(self) -> str:
        return f"{self.title}\n{self.body}"


def morning_status(now: datetime) -> MorningStatus:
    return write_status(holding_statuses(now), market_open=is_trading_day(new_york_day(now)))


def write_status(held: Sequence[HoldingStatus], *, market_open: bool) -> MorningStatus:
    by_outcome = {
        outcome: [standing for standing in held if standing.outcome == outcome]
        for outcome in ("briefed", "held_back", "unjudged", "quiet", "not_checked")
    }
    tickers = {
        outcome: [standing.company.ticker for standing in group] for outcome, group in by_outcome.items()
    }
    if not held:
        return MorningStatus("No holdings yet", "Add one: `finagent holdings add AAPL 10`.", tickers)
    names = {"briefed": "needs you" if len(tickers["briefed"]) == 1 else "need you"}
    counts = [
        f"{len(group)} {names.get(outcome, outcome.replace('_', ' '))}"
        for outcome, group in tickers.items()
        if group
    ]
    details = {
        "Needs you": _grouped(by_outcome["briefed"], _call),
        "Not checked": _grouped(by_outcome["not_checked"], _cause),
        "Held back by the judge": ", ".join(tickers["held_back"]),
        "Unjudged": _grouped(by_outcome["unjudged"], _why_unjudged),
        "Quiet": ", ".join(tickers["quiet"]),
    }
    lines = [f"{heading}: {detail}." for heading, detail in details.items() if detail]
    if not market_open:
        lines.append("Market closed today.")
    return MorningStatus(f"{len(held)} held: {', '.join(counts)}", "\n".join(lines), tickers)


def queue_if_due(now: datetime) -> Notice | None:
    """Once a trading day, from the set time until midnight: late is better than never."""
    day = new_york_day(now)
    due = now >= datetime.combine(day, settings.FINAGENT_MORNING_TIME, NEW_YORK)
    if not (settings.FINAGENT_MORNING_STATUS and due) or Notice.objects.filter(key=_key(now)).exists():
        return None
    return queue_status(morning_status(now), now) if is_trading_day(day) and push.recipients() else None


def queue_status(status: MorningStatus, now: datetime) -> Notice:
    return queue_notice(Notice.Kind.MORNING, _key(now), status.title, status.body, "/", now)


def _key(now: datetime) -> str:
    return f"morning:{new_york_day(now)}"


def _grouped(group: Sequence[HoldingStatus], note: Callable[[HoldingStatus], str]) -> str:
    noted: dict[str, list[str]] = {}
    for standing in group:
        noted.setdefault(note(standing), []).append(standing.company.ticker)
    return "; ".join(f"{', '.join(tickers)} ({words})" for words, tickers in noted.items())


def _call(standing: HoldingStatus) -> str:
    assert standing.briefing
    return call_words(standing.briefing.debate.verdict.ruling())


def _cause(standing: HoldingStatus) -> str:
    reason = standing.reason.partition(" Waiting: ")[0]  # After that come the words of the news itself.
    return next((cause for pattern, cause in CAUSES.items() if re.search(pattern, reason)), OTHER_CAUSE)


def _why_unjudged(standing: HoldingStatus) -> str:
    assert standing.briefing
    return "rules only, no model" if standing.briefing.debate.rules_only else "the judge could not be heard"
