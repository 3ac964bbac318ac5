"""Answers the questions that the pages left for the model worker."""

from datetime import datetime
from decimal import Decimal

from django.conf import settings
from django.utils import timezone

from audit.base import locks
from audit.base.days import new_york_day
from debate.ask.answering import answer
from debate.models import Question
from finagent.pipeline.ticks import current_rules
from finagent.pipeline.trigger import windows_on
from research.trading_days import is_trading_day


def answer_waiting() -> None:
    """Answers each waiting question once, oldest first."""
    with locks.attempt("questions") as mine:
        while mine and (question := Question.objects.filter(answered_at=None).order_by("pk").first()):
            answer(question, morning_share(timezone.now()))


def morning_share(at: datetime) -> Decimal:
    """Returns what a question must leave unspent, which is nothing once the morning's window has closed."""
    windows = windows_on(new_york_day(at), current_rules(), is_trading_day)
    is_morning = bool(windows) and at < windows[0].end
    return settings.FINAGENT_DAILY_BUDGET_USD * settings.FINAGENT_MORNING_SHARE * is_morning
