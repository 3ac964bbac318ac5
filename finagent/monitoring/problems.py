"""The one list of what is broken, for `health`, Today, `/healthz`, the outside ping and the phone.

It takes a few indexed queries and no network. Each problem is worded here from stored codes and times.
"""

from dataclasses import dataclass
from datetime import datetime, timedelta
from enum import StrEnum

from django.conf import settings
from django.db.models import Max, Min, OuterRef, Subquery, Sum

from audit import refusals
from audit.base.days import new_york_day
from audit.model_io import Refusal
from briefings import push
from briefings.models import Delivery, Notice
from debate.models import Check
from finagent.monitoring import liveness, storage
from research.models import Company, PriceBar
from research.trading_days import fresh_since

DEAD_CHANNEL = timedelta(hours=24)


class ProblemKind(StrEnum):
    STORAGE = "storage"
    STALLED = "stalled"
    IDLE = "idle"
    MODEL = "model"
    PRICES = "prices"
    CHANNEL = "channel"


@dataclass(frozen=True)
class Problem:
    kind: ProblemKind
    subject: str
    """With the kind, it tells one problem from another, however its words change."""
    text: str
    """The cause and the remedy."""

    @property
    def key(self) -> str:
        return f"{self.kind}:{self.subject}"


def current(now: datetime) -> list[Problem]:
    return [
        *(Problem(ProblemKind.STORAGE, code, text) for code, text in storage.faults(now).items()),
        *_stalls(now),
        *_refused_models(now),
        *_unpriced_holdings(),
        *_dead_channels(now),
    ]


def _stalls(now: datetime) -> list[Problem]:
    found = [
        Problem(ProblemKind.IDLE, "switched_off", liveness.switched_off()),
        Problem(ProblemKind.STALLED, "ticks", liveness.ticks_stopped(now)),
        *(Problem(ProblemKind.STALLED, "work", text) for text in liveness.stuck_work(now)),
        Problem(ProblemKind.STALLED, "model_worker", liveness.model_worker_down(now)),
        Problem(ProblemKind.IDLE, "window", liveness.missed_window()),
    ]
    return [problem for problem in found if problem.text]


def _refused_models(now: datetime) -> list[Problem]:
    found = {}
    for refused in refusals.standing(now):
        text = refusals.explain(refused)
        if refused.refusal == Refusal.UNKNOWN_MODEL and (others := refusals.stand_ins(refused.model)):
            text = f"{text.removesuffix('.')}, such as {' or '.join(others)}, which stands in meanwhile."
        # A new setting is read only at the start, and only an answer shows that the account is mended.
        if refused.refusal not in (Refusal.NO_CREDIT, Refusal.SPEND_LIMIT):
            text += " Then restart the service, and run `finagent doctor`."
        else:
            text += " Then run `finagent doctor`."
        problem = Problem(ProblemKind.MODEL, f"{refused.refusal}:{refused.subject}", text)
        found[problem.key] = problem
    return list(found.values())


def _unpriced_holdings() -> list[Problem]:
    """Returns the holdings that had prices, and for which a look found none in three trading days."""
    if settings.FINAGENT_OFFLINE:
        return []
    bars = PriceBar.objects.filter(company=OuterRef("pk")).order_by("-date")
    looks = Check.objects.filter(company=OuterRef("pk"), historical=False).order_by("-as_of")
    held = Company.objects.filter(holding__isnull=False).annotate(
        priced=Subquery(bars.values("date")[:1]), looked=Subquery(looks.values("as_of")[:1])
    )
    rows = [row for row in held.values_list("ticker", "priced", "looked") if all(row)]
    stopped = {ticker: day for ticker, day, looked in rows if day < new_york_day(fresh_since(looked))}
    if not stopped:
        return []
    newest, last_look = max(row[1] for row in rows), max(row[2] for row in rows)
    if len(rows) > 1 and newest < new_york_day(fresh_since(last_look)):
        text = f"No holding has had a price since {newest}. Run `finagent doctor`."
        return [Problem(ProblemKind.PRICES, "", text)]
    return [
        Problem(
            ProblemKind.PRICES,
            ticker,
            f"{ticker} has had no price since {day}. If it was delisted or bought, run `finagent holdings "
            f"remove {ticker}`. If it has a new ticker, run `finagent holdings rename {ticker} NEW`.",
        )
        for ticker, day in stopped.items()
    ]


def _dead_channels(now: datetime) -> list[Problem]:
    recipients = push.recipients()
    tried = Delivery.objects.filter(attempts__gt=0).exclude(notice__kind=Notice.Kind.TEST)
    if not recipients:
        return _lost_phone(tried.order_by("id").last())
    found = []
    for recipient in recipients:
        its = {"channel": recipient.channel, "recipient": recipient.id}
        failed = tried.filter(**its).exclude(state=Delivery.State.SENT)
        if reached := Delivery.objects.filter(**its).aggregate(at=Max("sent_at"))["at"]:
            failed = failed.filter(created_at__gt=reached)
        failures = failed.aggregate(since=Min("created_at"), tries=Sum("attempts", default=0))
        if failures["tries"] > 1 and failures["since"] < now - DEAD_CHANNEL:
            check = "FINAGENT_NOTIFY_URLS" if recipient.channel == "apprise" else "the Phone page"
            text = (
                f"Every push to {recipient.label} has failed since {new_york_day(failures['since'])}. "
                f"Check {check}, then run `finagent push test`."
            )
            found.append(Problem(ProblemKind.CHANNEL, f"{recipient.channel}:{recipient.id}", text))
    return found


def _lost_phone(last: Delivery | None) -> list[Problem]:
    """A push service that no longer knows the only phone has it retired, which leaves nobody to push to."""
    if not last or last.state != Delivery.State.FAILED or last.channel == "apprise":
        return []
    text = f"{last.label} no longer takes pushes, and there is no other phone. Add one on the Phone page."
    return [Problem(ProblemKind.CHANNEL, "", text)]
