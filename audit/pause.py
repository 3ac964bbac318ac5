"""The switch that stops all model spending."""

from django.db import transaction
from django.utils import timezone

from audit.log import record
from audit.models import Pause


def current_pause() -> Pause | None:
    return Pause.objects.filter(resumed_at=None).first()


def is_paused() -> bool:
    return current_pause() is not None


@transaction.atomic
def pause(reason: str = "") -> Pause:
    """Pauses model spending, or returns the pause that is already in force."""
    if current := current_pause():
        return current
    reason = " ".join(reason.encode(errors="replace").decode().split())[:200]
    record("paused", reason=reason)
    return Pause.objects.create(reason=reason)


@transaction.atomic
def resume() -> bool:
    """Ends the pause. Returns False if nothing was paused."""
    if resumed := Pause.objects.filter(resumed_at=None).update(resumed_at=timezone.now()):
        record("resumed")
    return bool(resumed)
