"""Computes each holding's current status, for the morning status and the Today page."""

from dataclasses import dataclass
from datetime import datetime, timedelta

from django.conf import settings
from django.db.models import OuterRef, Subquery

from audit.base.days import NEW_YORK, day_start, new_york_day
from briefings.models import Briefing, Delivery, Notice
from debate.decisions.causes import NotChecked
from debate.models import Check
from research.models import Company
from research.trading_days import last_close, previous_session

# What a later look must not hide, the least pressing first.
NEWS = ("held_back", "unjudged", "briefed")
LONGEST_WAIT = timedelta(days=14)
NEVER_LOOKED = "It has not been looked at yet."
NOT_LOOKED = "It has not been looked at since the market closed"
STILL_DEBATING = "Its debate has not ended yet."


@dataclass(frozen=True)
class HoldingStatus:
    company: Company
    outcome: str
    """One of `Briefing.Outcome`."""
    reason: str
    briefing: Briefing | None
    """The briefing that has this outcome, if a debate gave it."""
    check: Check | None
    """The latest look, which may be later than the briefing."""
    cause: str = ""
    """A `NotChecked` code, for the outcome `not_checked`."""


Standing = HoldingStatus


def holding_statuses(now: datetime) -> list[HoldingStatus]:
    """Returns each holding's status, ordered by ticker. Historical runs do not count."""
    looks = Check.objects.filter(company=OuterRef("pk"), historical=False, as_of__lte=now)
    held = Company.objects.filter(holding__isnull=False)
    companies = list(held.annotate(look=Subquery(looks.order_by("-as_of", "-id").values("pk")[:1])))
    checks = Check.objects.select_related("debate__briefing", "debate__verdict").in_bulk(
        [company.look for company in companies if company.look]
    )
    unreported = Briefing.objects.filter(
        outcome__in=NEWS, debate__historical=False, created_at__range=(_reported_until(now), now)
    ).select_related("debate__verdict")
    ranked = sorted(unreported, key=lambda briefing: (NEWS.index(briefing.outcome), briefing.created_at))
    news = {briefing.debate.company_id: briefing for briefing in ranked}
    closed = last_close(now)
    return [_status(company, checks.get(company.look), news.get(company.pk), closed) for company in companies]


standings = holding_statuses


def _status(company: Company, check: Check | None, news: Briefing | None, closed: datetime) -> HoldingStatus:
    if news:
        return HoldingStatus(company, news.outcome, news.reason, news, check)
    if check is None:
        return HoldingStatus(company, "not_checked", NEVER_LOOKED, None, None, NotChecked.NEVER_LOOKED)
    if check.as_of < closed:
        reason = f"{NOT_LOOKED} on {closed:%a %b} {closed.day}."
        return HoldingStatus(company, "not_checked", reason, None, check, NotChecked.NO_RECENT_LOOK)
    if check.debate is None:
        return HoldingStatus(company, check.outcome, check.reason, None, check, check.cause)
    if briefing := getattr(check.debate, "briefing", None):
        cause = (
            NotChecked.TOO_FEW_OPINIONS if check.debate.verdict.strength == "inconclusive" else check.cause
        )
        return HoldingStatus(company, briefing.outcome, briefing.reason, briefing, check, cause)
    return HoldingStatus(company, "not_checked", STILL_DEBATING, None, check, NotChecked.STILL_DEBATING)


def _reported_until(now: datetime) -> datetime:
    """Returns when the last morning status before today's was written, so today's news stays up all day."""
    today = new_york_day(now)
    delivered = Notice.objects.filter(
        kind=Notice.Kind.MORNING,
        deliveries__state=Delivery.State.SENT,
        created_at__gte=now - LONGEST_WAIT,
        created_at__lt=day_start(today),
    )
    last = delivered.order_by("created_at").last()
    if last and settings.FINAGENT_MORNING_STATUS:
        return last.created_at
    return datetime.combine(previous_session(today), settings.FINAGENT_MORNING_TIME, NEW_YORK)
