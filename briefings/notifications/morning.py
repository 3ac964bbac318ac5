"""The morning status: a fixed template over each holding's status. No model writes any of it."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from datetime import datetime

from django.conf import settings

from audit.base.days import NEW_YORK, new_york_day
from briefings import push
from briefings.compose import call_words
from briefings.holding_status import HoldingStatus, holding_statuses
from briefings.models import Notice
from briefings.notifications.outbox import queue_notice
from debate.decisions.causes import NotChecked
from research.trading_days import is_trading_day

# A reason may quote a document, a model or a provider, so only its code picks the words.
CAUSES: dict[str, str] = {
    NotChecked.NEVER_LOOKED: "not looked at yet",
    NotChecked.NO_RECENT_LOOK: "no look since the last close",
    NotChecked.STILL_DEBATING: "still being debated",
    NotChecked.NO_CONCLUSION: "debates reached no conclusion",
    NotChecked.TOO_FEW_OPINIONS: "too few analysts answered",
    NotChecked.NO_PRICE: "no current price",
    NotChecked.FILINGS: "filings could not be fetched",
    NotChecked.UNREAD: "new documents unread",
    NotChecked.NO_FILING_STORED: "offline, no filing stored",
    NotChecked.TRIPWIRE_FIGURE: "a tripwire lacks its figure",
    NotChecked.COOLDOWN: "news waits for a cooldown",
    NotChecked.BOOST_LIMIT: "news waits for the next window",
    NotChecked.WORKER_DOWN: "the model worker is down",
    NotChecked.PAUSED: "paused",
    NotChecked.BUDGET: "budget spent",
    NotChecked.PROVIDER: "the model's provider is down",
    NotChecked.NOT_PAPER_KEYS: "Alpaca keys are not paper keys",
    NotChecked.INTERNAL_ERROR: "an internal error",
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
        outcome: [holding for holding in held if holding.outcome == outcome]
        for outcome in ("briefed", "held_back", "unjudged", "quiet", "not_checked")
    }
    tickers = {
        outcome: [holding.company.ticker for holding in group] for outcome, group in by_outcome.items()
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
    """Queues the morning status once a trading day, at any time from the set one until midnight."""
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
    for holding in group:
        noted.setdefault(note(holding), []).append(holding.company.ticker)
    return "; ".join(f"{', '.join(tickers)} ({words})" for words, tickers in noted.items())


def _call(holding: HoldingStatus) -> str:
    assert holding.briefing
    return call_words(holding.briefing.debate.verdict.ruling())


def _cause(holding: HoldingStatus) -> str:
    return CAUSES.get(holding.cause, OTHER_CAUSE)


def _why_unjudged(holding: HoldingStatus) -> str:
    assert holding.briefing
    return "rules only, no model" if holding.briefing.debate.rules_only else "the judge could not be heard"
