"""Doctor's checks of outside services, each through the code that normally uses it."""

import os
from collections.abc import Callable
from datetime import timedelta
from functools import partial
from uuid import uuid4

from django.conf import settings
from django.utils import timezone

from audit import gateway, langfuse, routing
from audit.base.errors import UserError
from audit.model_io import RULES, SLOTS, Cause, Failure, Message, ModelRequest
from briefings import push
from briefings.notifications import outbox
from briefings.push.keys import ensure_web_push_keys, private_key_path
from finagent.doctor.machine import Skipped
from finagent.first_run.questions import apprise_urls
from finagent.monitoring import ping
from research.market import alpaca
from research.market.yahoo import daily_bars
from research.sec import edgar

MODEL_DEADLINE = timedelta(seconds=45)
FEWEST_TOKENS = 16
"""OpenAI refuses a lower limit."""
APPLE_CIK = 320193


def model_trials() -> dict[str, Callable[[], str]]:
    """Returns a check for each model, including fallbacks, which would otherwise first run in an outage."""
    slots = {model: slot for slot in SLOTS for model in routing.models_for(slot) if model != RULES}
    return {model: partial(_ask, model, slot) for model, slot in slots.items()} or {"Models": _no_model}


def _no_model() -> str:
    raise Skipped("No key is set, so rules stand in. Run `finagent init`.")


def _ask(model: str, slot: str) -> str:
    # This model alone, or a fallback would answer for it.
    with routing.using_models({slot: model}):
        gateway.warm_up([slot])
        deadline = timezone.now() + MODEL_DEADLINE
        asked = (Message("user", "Say OK."),)
        reply = gateway.call(
            ModelRequest(f"doctor:{uuid4()}", slot, "Be brief.", asked, FEWEST_TOKENS, deadline)
        )
    if isinstance(reply, Failure):
        raise (Skipped if reply.cause in {Cause.BUDGET, Cause.PAUSED} else UserError)(reply.detail)
    return f"It answered, for ${reply.cost_usd:.6f}."


def _require_online() -> None:
    if settings.FINAGENT_OFFLINE:
        raise Skipped("FINAGENT_OFFLINE is set.")


def sec() -> str:
    _require_online()
    if not settings.FINAGENT_SEC_CONTACT:
        raise Skipped("No filing is fetched until you give the SEC a contact. Run `finagent init`.")
    return f"It listed the filings of {edgar.list_filings(APPLE_CIK, timezone.localdate()).name}"


def yahoo() -> str:
    _require_online()
    bars, _ = daily_bars("SPY", timezone.localdate())
    if not bars:
        raise UserError("Yahoo sent no prices for SPY. Try again later.")
    return f"It has prices for SPY up to {bars[-1].date}."


def broker() -> str:
    if not alpaca.is_configured():
        raise Skipped("Not set up (optional).")
    alpaca.check_paper_only()
    _require_online()
    return f"The paper account answers. Positions: {len(alpaca.account().positions)}."


def spend_records() -> str:
    if not langfuse.is_configured():
        if half_set := langfuse.status().problems:
            raise UserError(half_set[0])
        raise Skipped("Not set up (optional): the local ledger alone holds the cap.")
    langfuse.send_pending()
    return f"It counts ${langfuse.read_total_now():.4f} today."


def phone() -> str:
    """Checks the push set-up. It sends nothing, since only the owner can see whether a push arrives."""
    if private_key_path().exists():
        ensure_web_push_keys()
    if settings.FINAGENT_NOTIFY_URLS:
        apprise_urls(settings.FINAGENT_NOTIFY_URLS)
    for path in filter(None, [settings.FINAGENT_FCM_CREDENTIALS, str(settings.FINAGENT_APNS["key"])]):
        if not os.access(path, os.R_OK):
            raise UserError(f"The key file {path} cannot be read. Check its path and its owner.")
    if not (recipients := push.recipients()):
        raise Skipped(outbox.NO_CHANNEL)
    if problems := outbox.status(timezone.now()).problems:
        raise UserError("\n".join(problems))
    return f"Set up: {', '.join(each.label for each in recipients)}. `finagent push test` sends a test."


def monitor() -> str:
    """Reports the last ping. It sends none, which would say that the service works when it may not."""
    if not settings.FINAGENT_PING_URL:
        raise Skipped("Not set up (optional). With FINAGENT_PING_URL, a dead server is noticed.")
    if error := ping.last_error():
        raise UserError(error)
    if not (last := ping.last_ping()):
        raise Skipped("Not pinged yet: only the working service pings it.")
    return f"Last pinged at {timezone.localtime(last.at):%F %H:%M %Z}."
