"""Writes the morning note: a fixed template over each holding's status. No model writes any of it."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from datetime import date

from briefings.attention.lines import short_date, story_line
from briefings.compose import call_words
from briefings.holding_status import HoldingStatus, unavailable_sources
from debate.decisions.causes import NotChecked
from debate.decisions.events import Level
from debate.models import HoldingEvent

# A reason may quote a document, a model or a provider, so only its code picks the words.
CAUSES: dict[str, str] = {
    NotChecked.NEVER_LOOKED: "not looked at yet",
    NotChecked.NO_RECENT_LOOK: "no look since the last close",
    NotChecked.STILL_DEBATING: "still being debated",
    NotChecked.WAITING: "news waits for its debate",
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
OUTCOMES = ("briefed", "held_back", "unjudged", "quiet", "not_checked")
STORIES_A_HOLDING, MOST_MENTIONS = 3, 3
ROOM_FOR_FACTS = 1800
"""In characters, so that a push service does not cut the note. What is left out waits for the next one."""


@dataclass(frozen=True)
class MorningStatus:
    title: str
    body: str
    tickers: dict[str, list[str]]
    """By outcome. A holding that was briefed, and could not be checked since, is under both."""
    events: tuple[HoldingEvent, ...] = ()
    """Those that it tells."""

    @property
    def text(self) -> str:
        return f"{self.title}\n{self.body}"


def write_status(
    held: Sequence[HoldingStatus],
    *,
    market_open: bool,
    events: Sequence[HoldingEvent] = (),
    portfolio: str = "",
    mutes: Mapping[str, date] | None = None,
    coming: Sequence[str] = (),
) -> MorningStatus:
    """Writes the note. Of `events` it takes the mentions and the whole portfolio's."""
    groups = {outcome: [holding for holding in held if holding.outcome == outcome] for outcome in OUTCOMES}
    groups["not_checked"] = [
        holding for holding in held if holding.failure or holding.outcome == "not_checked"
    ]
    tickers = {outcome: [holding.company.ticker for holding in group] for outcome, group in groups.items()}
    if not held:
        return MorningStatus("No holdings yet", "Add one: `finagent holdings add AAPL 10`.", tickers)

    falls = [event for event in events if not event.company_id]
    mentions = [event for event in events if event.company_id and event.level == Level.MENTION]
    fact_lines, stated = _facts(held, mentions)
    mentions = [event for event in mentions if event not in stated]
    bare = {
        outcome: [holding for holding in group if not holding.events] for outcome, group in groups.items()
    }
    lines = [
        *fact_lines,
        _headed("Needs you", _grouped(bare["briefed"], _call)),
        *dict.fromkeys([*(event.fact.text for event in falls), portfolio]),
        *_mentions(mentions),
        _headed("Not checked", _grouped(groups["not_checked"], _cause)),
        unavailable_sources(held),
        _headed("Held back by the judge", ", ".join(holding.company.ticker for holding in bare["held_back"])),
        _headed("Unjudged", _grouped(bare["unjudged"], _why_unjudged)),
        _headed(
            "Muted", ", ".join(f"{ticker} until {short_date(day)}" for ticker, day in (mutes or {}).items())
        ),
        *coming,
        "" if market_open else "Market closed today.",
    ]
    body = "\n".join(filter(None, lines)) or "Nothing needs you."
    return MorningStatus(_title(held, falls), body, tickers, (*stated, *falls, *mentions))


def _title(held: Sequence[HoldingStatus], falls: Sequence[HoldingEvent]) -> str:
    outcomes = ["briefed" if holding.needs_you else holding.outcome for holding in held]
    names = {"briefed": "needs you" if outcomes.count("briefed") == 1 else "need you"}
    counts = [
        f"{outcomes.count(outcome)} {names.get(outcome, outcome.replace('_', ' '))}"
        for outcome in OUTCOMES
        if outcome in outcomes
    ]
    return f"{'Your portfolio fell sharply. ' if falls else ''}{len(held)} held: {', '.join(counts)}"


def _facts(
    held: Sequence[HoldingStatus], mentions: Sequence[HoldingEvent]
) -> tuple[list[str], list[HoldingEvent]]:
    """Returns a line for each holding with interrupting events, gravest first, and the events that fitted."""
    lines: list[str] = []
    stated: list[HoldingEvent] = []
    left_out = []
    eventful = [holding for holding in held if holding.events]
    for holding in sorted(eventful, key=lambda each: -each.events[0].materiality):
        events, ticker = holding.with_later_parts(mentions), holding.company.ticker
        stories = list(dict.fromkeys(event.story for event in events))[:STORIES_A_HOLDING]
        shown = [event for event in events if event.story in stories]
        line = f"{ticker}, {story_line(shown)} {_verdict(holding)}".rstrip()
        fits = not lines or sum(map(len, lines)) + len(line) <= ROOM_FOR_FACTS
        if fits:
            lines.append(line)
            stated += shown
        if not fits or len(shown) < len(events):
            left_out.append(ticker)
    return [*lines, _headed("More on Today", ", ".join(left_out))], stated


def _verdict(holding: HoldingStatus) -> str:
    """Returns what became of the debate. Only a call that passed both gates is given."""
    if holding.outcome == "briefed":
        return f"The call: {_call(holding)}."
    if holding.outcome == "unjudged":
        return f"Unjudged ({_why_unjudged(holding)})."
    return "The judge held its briefing back." if holding.outcome == "held_back" else ""


def _mentions(mentions: Sequence[HoldingEvent]) -> list[str]:
    """Returns a line for each of the first few stories, and for any later part that was weighty by itself."""
    stories: dict[tuple[str, str], list[HoldingEvent]] = {}
    for event in mentions:
        stories.setdefault((event.company.ticker if event.company else "", event.story), []).append(event)
    named = [
        f"Also {ticker}, {story_line(parts)}"
        for place, ((ticker, _), parts) in enumerate(stories.items())
        if place < MOST_MENTIONS or any(part.own_level == Level.INTERRUPT for part in parts)
    ]
    rest = len(stories) - len(named)
    return [*named, f"And {rest} more on Today."] if rest else named


def _headed(heading: str, detail: str) -> str:
    return f"{heading}: {detail}." if detail else ""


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
