"""Doctor's checks of this machine."""

import shutil

from django.conf import settings
from django.contrib.auth.models import User
from django.core import checks
from django.db import connection

from audit.base import locks
from audit.base.errors import UserError
from briefings.integrity import verify_record
from briefings.push import address
from finagent import broker
from finagent.celery import CONTROL_QUEUE
from finagent.database import database_file
from finagent.first_run import phone_address

LEAST_FREE_MB = 500


class Skipped(Exception):
    """A check does not apply. The message says why."""


def system_checks() -> str:
    found = checks.run_checks(include_deployment_checks=settings.FINAGENT_BASE_URL.startswith("https:"))
    if serious := [each for each in found if each.is_serious(checks.WARNING) and not each.is_silenced()]:
        raise UserError("\n".join(f"{each.msg} {each.hint or ''}".strip() for each in serious))
    return "The system checks pass."


def disk() -> str:
    free_mb = shutil.disk_usage(settings.FINAGENT_HOME).free // 10**6
    room = f"{free_mb:,} MB free in {settings.FINAGENT_HOME}."
    if free_mb < LEAST_FREE_MB:
        raise UserError(f"Only {room} Free some space, or move old backups elsewhere.")
    return room


def database() -> str:
    with connection.cursor() as cursor:
        sound = cursor.execute("PRAGMA quick_check(1)").fetchone() == ("ok",)
    faults = verify_record().problems if sound else ["The file is damaged."]
    if faults:
        raise UserError(f"{' '.join(faults)} `finagent backup --restore FILE` puts back an earlier state.")
    return f"Sound, with its whole log intact ({database_file().stat().st_size / 10**6:,.1f} MB)."


def login() -> str:
    names = User.objects.filter(is_superuser=True, is_active=True).values_list("username", flat=True)
    if not names:
        raise Skipped("Nobody can log in to the pages yet. Run `finagent init`.")
    return f"{', '.join(names)} can log in."


def links() -> str:
    if warning := address.warning():
        raise Skipped("\n".join([warning, *phone_address.choices()]))
    pages = address.pages_address()
    if not locks.is_held(CONTROL_QUEUE):
        return f"Pushes link to {pages}. It is tried only while `finagent serve` runs."
    if not _pages_answer_at(pages):
        raise UserError(
            f"Pushes link to {pages}, where this machine does not find the pages. Check the proxy in front "
            "of them, or with none, set FINAGENT_LISTEN to that host and port. Then restart the service."
        )
    return f"Pushes link to {pages}, where the pages answer."


def _pages_answer_at(pages: str) -> bool:
    import httpx

    try:
        response = httpx.get(f"{pages}/healthz", timeout=10)
        # A proxy that asks for a login of its own hides the pages from us, and not from the owner.
        return response.is_redirect or response.status_code in (401, 403) or "service" in response.json()
    except (httpx.HTTPError, TypeError, ValueError):
        return False


def redis() -> str:
    if not settings.REDIS_URL:
        try:
            return f"`finagent serve` runs its own, from {broker.redis_command()[0]}."
        except UserError as error:
            raise Skipped(f"Only `finagent serve` needs it. {error}") from None
    if not broker.answers(broker.service_app()):
        raise UserError("Redis does not answer. Start it, or check the address and password in REDIS_URL.")
    return "It answers at REDIS_URL."
