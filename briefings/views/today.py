from django.conf import settings
from django.http import HttpRequest, HttpResponse
from django.shortcuts import render
from django.utils import timezone

from audit.base.days import day_start, new_york_day
from audit.budget import spent_today
from audit.pause import current_pause
from briefings.holding_status import HoldingStatus, holding_statuses
from briefings.models import Notice
from briefings.templatetags.briefing_words import OUTCOMES
from research.trading_days import previous_session


def show(request: HttpRequest) -> HttpResponse:
    now = timezone.now()
    held = holding_statuses(now)
    groups = {outcome: [row for row in held if row.outcome == outcome] for outcome in OUTCOMES}
    since = day_start(previous_session(new_york_day(now)))
    red_flags = list(Notice.objects.filter(kind=Notice.Kind.RED_FLAG, created_at__gte=since).order_by("-id"))
    context = {
        "now": now,
        "held": held,
        "headline": _headline(groups, red_flags),
        "red_flags": red_flags,
        "groups": groups,
        "not_checked": _by_reason(groups["not_checked"]),
        "last_look": max((row.check.as_of for row in held if row.check), default=None),
        "pause": current_pause(),
        "spent": spent_today(),
        "cap": settings.FINAGENT_DAILY_BUDGET_USD,
    }
    return render(request, "briefings/today.html", context)


def _headline(groups: dict[str, list[HoldingStatus]], red_flags: list[Notice]) -> str:
    """Returns the page's headline. It says "nothing" only if every holding was checked and quiet."""
    if red_flags and not groups["briefed"]:
        return "A filing raised a red flag"
    for outcome, one, several in (
        ("briefed", "needs you", "need you"),
        ("unjudged", "may need you", "may need you"),
        ("not_checked", "was not checked", "were not checked"),
        ("held_back", "was held back", "were held back"),
    ):
        if count := len(groups[outcome]):
            return f"1 holding {one}" if count == 1 else f"{count} holdings {several}"
    return "Nothing needs you" if groups["quiet"] else "No holdings yet"


def _by_reason(rows: list[HoldingStatus]) -> list[tuple[str, list[HoldingStatus]]]:
    """Groups holdings by reason, so that one outage is one entry."""
    reasons = dict.fromkeys(row.reason for row in rows)
    return [(reason, [row for row in rows if row.reason == reason]) for reason in reasons]
