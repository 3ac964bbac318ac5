"""Beat's entries. They are installed once, and from then on are the owner's to edit in the admin."""

from datetime import timedelta
from typing import Any

from django.conf import settings
from django.db import transaction
from django.utils import timezone
from django_celery_beat.models import CrontabSchedule, IntervalSchedule, PeriodicTask
from django_celery_beat.schedulers import DatabaseScheduler

from audit.base import locks
from finagent.celery import CONTROL_QUEUE, ENTRIES
from finagent.monitoring.liveness import TICK_TASK
from finagent.service import watchdog


@transaction.atomic
def install() -> None:
    """Creates any missing schedule entry. To stop one, disable it: a deleted one comes back."""
    for task, (name, minutes) in ENTRIES.items():
        if not PeriodicTask.objects.filter(task=task).exists():
            fields = {"task": task, "queue": CONTROL_QUEUE, "expire_seconds": minutes * 60}
            PeriodicTask.objects.get_or_create(name=name, defaults=fields | _timing(task, minutes))


def _timing(task: str, minutes: int) -> dict[str, Any]:
    if task == TICK_TASK:  # On the quarter hour, where the windows open.
        cron = {"minute": f"*/{minutes}", "hour": "*", "timezone": settings.TIME_ZONE}
        return {"crontab": CrontabSchedule.objects.create(**cron)}
    # A row of its own, so that editing it changes no other entry; and due at once.
    interval = IntervalSchedule.objects.create(every=minutes, period=IntervalSchedule.MINUTES)
    return {"interval": interval, "last_run_at": timezone.now() - timedelta(minutes=minutes)}


class Scheduler(DatabaseScheduler):
    def install_default_entries(self, data: Any) -> None:
        """Installs nothing: Celery's default entry clears old results, which Redis expires by itself."""

    def apply_entry(self, entry: Any, producer: Any = None) -> None:
        """Sends the entry to the control worker, never the model worker, and only if it is running."""
        if locks.is_held(CONTROL_QUEUE):
            entry.options["queue"] = CONTROL_QUEUE
            super().apply_entry(entry, producer)

    def tick(self, *args: Any, **kwargs: Any) -> float:
        watchdog.notify("WATCHDOG=1")
        self._reset_future_run_times()
        return super().tick(*args, **kwargs)

    def _reset_future_run_times(self) -> None:
        """Resets last-run times that are in the future.

        After the clock is set back, Celery would otherwise send nothing until it had caught up.
        """
        entries, now = list(self.schedule.values()), timezone.now()
        for entry in entries:
            if entry.model.last_run_at > now:  # The entry's own copy is from when it was loaded.
                entry.last_run_at = entry.model.last_run_at = now
                self._dirty.add(entry.name)
                self._heap = None
