"""Normalizes tickers to one spelling for each security."""

import re

from audit.base.errors import UserError

BENCHMARK = "SPY"

_SHARE_CLASS = re.compile(r"([A-Z]{1,5})[-/ ]+([A-Z])")
_TICKER = re.compile(r"[A-Z0-9]{1,10}(?:[-.][A-Z0-9]{1,4}){0,2}")


def normalize_ticker(typed: str) -> str:
    """Normalizes a ticker: `brk.b`, `BRK-B`, `BRK/B` and `BRK B` become BRK.B. A suffix (VOD.L) is kept."""
    ticker = typed.strip().removeprefix("$").strip().upper()
    if share_class := _SHARE_CLASS.fullmatch(ticker):
        ticker = ".".join(share_class.groups())
    if not _TICKER.fullmatch(ticker):
        raise UserError(f"{typed.strip()[:40]!r} is not a ticker. Write it like AAPL, BRK.B or VOD.L.")
    return ticker
