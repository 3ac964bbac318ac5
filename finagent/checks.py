"""Django system checks for set-up mistakes that show offline. What is simply not set up passes."""

import os
from collections.abc import Callable
from typing import Any

from django.conf import settings
from django.core import checks
from dotenv.parser import parse_stream

from audit.base.errors import UserError
from finagent.first_run import settings_file

TAG = "setup"


def mistakes() -> list[str]:
    return [f"{found.msg} {found.hint or ''}".strip() for found in checks.run_checks(tags=[TAG])]


# All are warnings: an error would also stop `migrate` and `createsuperuser`, which need none of this.
def _refusal(check: Callable[[], None], number: str) -> list[checks.Warning]:
    try:
        check()
    except UserError as error:
        return [checks.Warning(str(error), id=f"finagent.{number}")]
    return []


@checks.register(TAG)
def models_can_be_called(**given: Any) -> list[checks.Warning]:
    from audit.routing import check_routes

    return _refusal(check_routes, "W001")


@checks.register(TAG)
def broker_is_paper(**given: Any) -> list[checks.Warning]:
    from research.market.alpaca import check_paper_only

    return _refusal(check_paper_only, "W002")


@checks.register(TAG)
def saved_settings_are_private(**given: Any) -> list[checks.Warning]:
    path = settings_file.path()
    if not os.access(path, os.F_OK):
        return []
    if not os.access(path, os.R_OK):
        fault, hint = "cannot be read, so it is ignored", "Run as the user who owns it."
    elif path.stat().st_mode & 0o007:
        fault, hint = "is open to every user of this machine", f"Run `chmod 600 {path}`."
    else:
        return []
    return [checks.Warning(f"{path} {fault}.", hint=hint, id="finagent.W003")]


@checks.register(TAG)
def saved_settings_can_be_parsed(**given: Any) -> list[checks.Warning]:
    """Warns of each unparsable line in `finagent.env`, since it may be the one that lowers the budget."""
    path = settings_file.path()
    if not os.access(path, os.R_OK):
        return []
    with path.open(encoding="utf-8-sig") as file:
        skipped = [entry.original for entry in parse_stream(file) if entry.error]
    return [
        checks.Warning(f"Line {entry.line} of {path} is ignored.", "Write NAME=value.", id="finagent.W005")
        for entry in skipped
    ]


@checks.register(TAG)
def ping_url_is_a_web_address(**given: Any) -> list[checks.Warning]:
    url = settings.FINAGENT_PING_URL
    if not url or url.lower().startswith(("http://", "https://")):
        return []
    hint = "Begin it with https://."
    return [checks.Warning("FINAGENT_PING_URL is not a web address.", hint=hint, id="finagent.W004")]
