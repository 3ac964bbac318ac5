"""Keeps the owner's choices of how readily to be interrupted: overall, for one holding, and mutes."""

from datetime import date, timedelta

from django.conf import settings
from django.db import transaction
from django.utils import timezone

from audit.base.days import new_york_day
from audit.base.errors import UserError
from audit.base.memo import remembered
from audit.log import record
from debate.decisions.events import ALWAYS_THROUGH, Sensitivity
from debate.models import AttentionSetting, HoldingEvent
from research.models import Company

DEFAULT = "default"
LONGEST_MUTE = timedelta(days=366)


def sensitivity_of(company: Company | None) -> Sensitivity:
    """Returns the holding's own sensitivity, else the owner's overall choice, else FINAGENT_SENSITIVITY."""
    own = own_sensitivity(company) if company else ""
    return Sensitivity(own or own_sensitivity(None) or settings.FINAGENT_SENSITIVITY)


def own_sensitivity(company: Company | None) -> str:
    return _sensitivities().get(company.pk if company else None, "")


@remembered
def _sensitivities() -> dict[int | None, str]:
    return dict(AttentionSetting.objects.values_list("company", "sensitivity"))


@transaction.atomic
def set_sensitivity(company: Company | None, value: str) -> None:
    """Sets it for one holding, or for all with None. "default" takes the choice back. Earlier events stay."""
    value = value.strip().lower()
    if value not in (*Sensitivity, DEFAULT):
        raise UserError(f"{value[:20]!r} is no sensitivity. Use low, normal, high or {DEFAULT}.")
    chosen = "" if value == DEFAULT else value
    AttentionSetting.objects.update_or_create(company=company, defaults={"sensitivity": chosen})
    record("sensitivity.set", ticker=company.ticker if company else "", sensitivity=value)


def muted_until(company: Company) -> date | None:
    """Returns the last day of the holding's latest mute, which may be past."""
    return AttentionSetting.objects.filter(company=company).values_list("muted_until", flat=True).first()


def current_mutes(today: date) -> dict[str, date]:
    muted = AttentionSetting.objects.filter(muted_until__gte=today, company__holding__isnull=False)
    return {
        each.company.ticker: each.muted_until
        for each in muted.select_related("company")
        if each.company and each.muted_until
    }


@transaction.atomic
def mute(company: Company, until: date) -> None:
    """Sets aside the holding's open events, and those up to and including `until`, bar the gravest kinds."""
    today = new_york_day(timezone.now())
    if not today <= until <= today + LONGEST_MUTE:
        raise UserError(f"A mute must end between today and {today + LONGEST_MUTE}, not on {until}.")
    AttentionSetting.objects.update_or_create(company=company, defaults={"muted_until": until})
    waiting = HoldingEvent.objects.filter(company=company, set_aside="", debate=None)
    waiting.exclude(kind__in=ALWAYS_THROUGH).exclude(level="mention", told_at__isnull=False).update(
        set_aside=HoldingEvent.SetAside.MUTED
    )
    record("holding.muted", ticker=company.ticker, until=until)


@transaction.atomic
def unmute(company: Company) -> None:
    if AttentionSetting.objects.filter(company=company, muted_until__isnull=False).update(muted_until=None):
        record("holding.unmuted", ticker=company.ticker)


@transaction.atomic
def keep_as_is(company: Company | None) -> None:
    """Declines the offer that Noise ratings led to, so that only later ratings can bring it back."""
    AttentionSetting.objects.update_or_create(company=company, defaults={"changed_at": timezone.now()})
    record("sensitivity.kept", ticker=company.ticker if company else "")
