"""Doctor's checks of outside services, each through the code that normally uses it."""

import os

from django.conf import settings
from django.utils import timezone

from audit import langfuse
from audit.base.errors import UserError
from briefings import push
from briefings.notifications import outbox
from briefings.push.keys import ensure_web_push_keys, private_key_path
from finagent.doctor.machine import Skipped
from finagent.first_run.questions import apprise_urls
from finagent.monitoring import ping
from research.documents.parsers import parse
from research.market import alpaca
from research.market.yahoo import daily_bars, news, quote
from research.sec import edgar
from research.sources import alpha_vantage

APPLE_CIK = 320193


def _require_online() -> None:
    if settings.FINAGENT_OFFLINE:
        raise Skipped("FINAGENT_OFFLINE is set.")


def _require_contact() -> None:
    _require_online()
    if not settings.FINAGENT_SEC_CONTACT:
        raise Skipped("No filing is fetched until you give the SEC a contact. Run `finagent init`.")


def sec() -> str:
    _require_contact()
    return f"It listed the filings of {edgar.list_filings(APPLE_CIK, timezone.localdate()).name}"


def sec_filing() -> str:
    _require_contact()
    listed = edgar.list_filings(APPLE_CIK, timezone.localdate()).filings
    if not (filing := next((each for each in listed if each.form == "8-K"), None)):
        raise UserError("The SEC's list has no 8-K, where there should be many. Try again later.")
    main = edgar.read_index(filing).files[0]
    return f"It read {len(parse(edgar.download(main), main.name).text):,} characters of a {filing}."


def sec_feed() -> str:
    _require_contact()
    if not (filings := edgar.current_filings(0).filings):
        raise UserError("The feed of current filings is empty, so each holding is asked for by itself.")
    return f"It has {len(filings)} entries, up to {timezone.localtime(filings[0].accepted_at):%F %H:%M %Z}."


def transcripts() -> str:
    _require_online()
    if not settings.ALPHAVANTAGE_API_KEY:
        raise Skipped("No earnings call is fetched without a free Alpha Vantage key. Run `finagent init`.")
    if alpha_vantage.requests_left() < 1:
        raise Skipped("The day's requests are used up.")
    if not (turns := alpha_vantage.try_key()):
        raise UserError("Alpha Vantage sent no transcript of a call that it has. Check the key.")
    return f"It sent a call of {turns} turns. Requests left today: {alpha_vantage.requests_left()}."


def yahoo() -> str:
    _require_online()
    bars = daily_bars("SPY", timezone.localdate()).bars
    if not bars:
        raise UserError("Yahoo sent no prices for SPY. Try again later.")
    return f"It has prices for SPY up to {bars[-1].date}."


def yahoo_quote() -> str:
    _require_online()
    found = quote("SPY")
    return f"It quotes SPY at {found.price}, as of {timezone.localtime(found.as_of):%F %H:%M %Z}."


def yahoo_news() -> str:
    _require_online()
    if not (stories := news("SPY")):
        raise UserError("Yahoo sent no headline for SPY, which always has some. Upgrade yfinance.")
    return f"It has {len(stories)} headlines for SPY."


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
