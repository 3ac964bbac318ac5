"""The always-on service."""

import re
from datetime import timedelta

from audit.base.errors import UserError
from finagent.settings import environment


def _windows(text: str) -> tuple[tuple[timedelta, timedelta], ...]:
    """Each window's start and end, as times since midnight."""
    windows = []
    for word in re.sub(r"\s*[-–]\s*", "-", text).replace(",", " ").split():
        found = re.fullmatch(r"(\d\d?):([0-5]\d)-(\d\d?):([0-5]\d)", word)
        numbers = [int(number) for number in found.groups()] if found else [0] * 4
        start, end = (timedelta(hours=numbers[at], minutes=numbers[at + 1]) for at in (0, 2))
        windows.append((start, end))
    if not windows or not all(start < end <= timedelta(days=1) for start, end in windows):
        raise UserError(f"FINAGENT_WINDOWS is {text!r}: write it like 06:30-09:15,16:15-18:00.")
    return tuple(sorted(windows))


REDIS_URL = environment.secret("REDIS_URL")

FINAGENT_WINDOWS = _windows(environment.text("FINAGENT_WINDOWS", "06:30-09:15,16:15-18:00"))
FINAGENT_COOLDOWN_MINUTES = float(environment.number("FINAGENT_COOLDOWN_MINUTES", "240"))
FINAGENT_BOOSTS_A_DAY = int(environment.number("FINAGENT_BOOSTS_A_DAY", "3"))
FINAGENT_MORNING_SHARE = environment.number("FINAGENT_MORNING_SHARE", "0.5")
if FINAGENT_MORNING_SHARE > 1:
    raise UserError(f"FINAGENT_MORNING_SHARE is {FINAGENT_MORNING_SHARE}: set it from 0 to 1, such as 0.5.")
