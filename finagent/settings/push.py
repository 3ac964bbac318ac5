"""How the phone is reached."""

import re
from datetime import time
from zoneinfo import ZoneInfo, ZoneInfoNotFoundError

from audit.base.days import NEW_YORK
from audit.base.errors import UserError
from finagent.settings import environment


def _clock(text: str) -> time:
    hour, _, minute = text.partition(":")
    return time(int(hour), int(minute or 0))


def _morning_time(name: str) -> time:
    value = environment.text(name, "08:30")
    try:
        return _clock(value)
    except ValueError:
        raise UserError(f"{name} is {value!r}: set it to a New York time, such as 08:30.") from None


def _quiet_hours(name: str) -> tuple[time, time, ZoneInfo] | None:
    if not (value := environment.text(name)):
        return None
    try:
        start, end, *zone = re.split(r"\s*[-–]\s*|\s+", value, maxsplit=2)
        return _clock(start), _clock(end), ZoneInfo(zone[0]) if zone else NEW_YORK
    except (ValueError, OSError, ZoneInfoNotFoundError):
        raise UserError(f"{name} is {value!r}: write it like 22:00-07:00 Europe/Berlin.") from None


FINAGENT_MORNING_STATUS = environment.flag("FINAGENT_MORNING_STATUS", True)
FINAGENT_MORNING_TIME = _morning_time("FINAGENT_MORNING_TIME")
FINAGENT_WEEKLY_REVIEW = environment.flag("FINAGENT_WEEKLY_REVIEW", True)
FINAGENT_RED_FLAGS = environment.flag("FINAGENT_RED_FLAGS", True)
FINAGENT_QUIET_HOURS = _quiet_hours("FINAGENT_QUIET_HOURS")

FINAGENT_NOTIFY_URLS = environment.secret("FINAGENT_NOTIFY_URLS")
FINAGENT_FCM_CREDENTIALS = environment.text("FINAGENT_FCM_CREDENTIALS")
FINAGENT_APNS = {
    "key": environment.text("FINAGENT_APNS_KEY_FILE"),
    "key_id": environment.text("FINAGENT_APNS_KEY_ID"),
    "team_id": environment.text("FINAGENT_APNS_TEAM_ID"),
    "topic": environment.text("FINAGENT_APNS_TOPIC"),
    "use_sandbox": environment.flag("FINAGENT_APNS_SANDBOX"),
}
PUSH_NOTIFICATIONS_SETTINGS = {"CONFIG": "briefings.push.config.Config"}
