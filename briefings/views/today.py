from collections.abc import Sequence
from dataclasses import replace
from datetime import datetime
from typing import Any

from django.conf import settings
from django.db import transaction
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.utils import timezone
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_POST

from audit.base.days import new_york_day
from audit.budget import spent_today
from audit.pause import current_pause
from briefings.attention.receipts import mark_events_read, mark_read, mark_shown
from briefings.calendar.wording import note_lines
from briefings.holding_status import (
    HoldingStatus,
    events_to_tell,
    falls_and_mentions,
    holding_statuses,
    unavailable_sources,
)
from briefings.later import later_parts
from briefings.models import Briefing
from briefings.templatetags.briefing_words import OUTCOMES
from debate.decisions.outcomes import NEWS, Outcome
from debate.inputs.attention import current_mutes
from debate.inputs.successors import tickers_with_notes
from debate.inputs.under_offer import holdings_under_offer
from debate.models import HoldingEvent
from research.portfolio.moves import latest_move
from research.portfolio.share_questions import split_questions, ticker_questions
from research.text.wording import counted


@never_cache
def show(request: HttpRequest) -> HttpResponse:
    context = today_context(timezone.now())
    response = render(request, "briefings/today.html", context)
    if request.user.is_superuser and request.method == "GET":  # What a reviewer sees tells the owner nothing.
        _mark_told(context["events"], context["held"])
    return response


def today_context(now: datetime) -> dict[str, Any]:
    """Returns what Today shows. It marks nothing as told."""
    events = events_to_tell(now, until_read=True)
    falls, mentions = falls_and_mentions(events)
    held = [
        replace(row, events=tuple(row.with_later_parts(mentions)))
        for row in holding_statuses(now, until_read=True, events=events)
    ]
    groups = _by_outcome(held)
    move, unavailable, pause = latest_move(now), unavailable_sources(held), current_pause()
    splits, tickers = split_questions(now), ticker_questions(now, tickers_with_notes())
    questions = len(splits) + len(tickers)
    return {
        "events": events,
        "split_questions": splits,
        "ticker_questions": tickers,
        "coming": note_lines(now, label=""),
        "now": now,
        "held": held,
        "headline": _headline(groups, falls, unavailable, questions, paused=pause is not None),
        "groups": groups,
        "later": later_parts(
            [row.briefing for outcome in NEWS for row in groups[outcome] if row.briefing], now
        ),
        "offers": holdings_under_offer(now),
        "falls": falls,
        "move": move if move and all(move.text != event.fact.text for event in falls) else None,
        "mentions": [event for event in mentions if not any(event in row.events for row in held)],
        "not_checked": _by_reason([row for row in held if row.failure]),
        "unavailable": unavailable,
        "muted": [row for row in held if row.muted],
        "mutes": current_mutes(new_york_day(now)),
        "last_look": max((row.check.as_of for row in held if row.check), default=None),
        "pause": pause,
        "spent": spent_today(),
        "cap": settings.FINAGENT_DAILY_BUDGET_USD,
    }


def _by_outcome(held: Sequence[HoldingStatus]) -> dict[str, list[HoldingStatus]]:
    groups: dict[str, list[HoldingStatus]] = {outcome: [] for outcome in OUTCOMES}
    for row in sorted(held, key=lambda row: -row.events[0].materiality if row.events else 0):
        groups[Outcome.BRIEFED if row.needs_you else row.outcome].append(row)
    return groups


def _mark_told(events: Sequence[HoldingEvent], held: Sequence[HoldingStatus]) -> None:
    muted = [event for row in held for event in row.muted]
    mark_shown([*events, *muted], HoldingEvent.ToldBy.PAGE, calls=[row.call for row in held if row.call])


@require_POST
@transaction.atomic
def dismiss(request: HttpRequest) -> HttpResponse:
    """Marks as read what one card showed, and nothing that has arrived since."""
    events = HoldingEvent.objects.filter(pk__in=_numbers(request, "event"))
    for briefing in Briefing.objects.filter(pk__in=_numbers(request, "briefing")):
        earlier = Briefing.objects.filter(debate__company=briefing.debate.company, pk__lte=briefing.pk)
        for each in earlier.filter(outcome__in=NEWS, receipt=None):
            mark_read(each)
    for briefing in Briefing.objects.filter(debate__in=events.values("debate"), receipt=None):
        mark_read(briefing)
    mark_events_read(events)
    return redirect("today")


def _numbers(request: HttpRequest, name: str) -> list[int]:
    return [int(value) for value in request.POST.getlist(name) if value.isdecimal() and len(value) < 16]


def _headline(
    groups: dict[str, list[HoldingStatus]],
    falls: Sequence[HoldingEvent],
    unavailable: str,
    questions: int,
    *,
    paused: bool,
) -> str:
    """Returns the page's headline. It says "nothing" only if every holding was checked and quiet."""
    if falls and not groups[Outcome.BRIEFED]:
        return "Your portfolio fell sharply"
    for outcome, one, several in (
        (Outcome.BRIEFED, "needs you", "need you"),
        (Outcome.UNJUDGED, "may need you", "may need you"),
        (Outcome.NOT_CHECKED, "was not checked", "were not checked"),
        (Outcome.HELD_BACK, "was held back", "were held back"),
    ):
        if count := len(groups[outcome]):
            return f"1 holding {one}" if count == 1 else f"{count} holdings {several}"
    if questions:
        return f"{counted(questions, 'question')} about your shares"
    if paused:
        return "The agent is paused"
    if muted := len(groups[Outcome.MUTED]):
        return "1 muted holding has news" if muted == 1 else f"{muted} muted holdings have news"
    if not groups[Outcome.QUIET]:
        return "No holdings yet"
    return "Quiet, as far as could be checked" if unavailable else "Nothing needs you"


def _by_reason(rows: list[HoldingStatus]) -> list[tuple[str, list[HoldingStatus]]]:
    """Groups holdings by what failed, so that one outage is one entry."""
    reasons = dict.fromkeys(row.failure for row in rows)
    return [(reason, [row for row in rows if row.failure == reason]) for reason in reasons]
