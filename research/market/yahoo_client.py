"""Sends yfinance's requests: paced, bounded in time and size, and with each failure named."""

import logging
import re
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from functools import lru_cache
from pathlib import Path
from typing import Any
from urllib.parse import urlsplit

from django.conf import settings

from audit.base import imports, locks
from research.errors import RateLimited, SourceError, UnknownSymbol, Unresponsive

MAX_BYTES = 20_000_000
"""Sixty years of daily prices take a tenth of this."""
_API = "https://query2.finance.yahoo.com"
_COOKIE_PAGE = "https://fc.yahoo.com"

_setting_up = threading.Lock()
_QUERY_ERRORS = re.compile(rb'"errors"\s*:\s*\[\s*[^\]\s]')
_last_reply = threading.local()


def symbol(ticker: str) -> str:
    """Returns Yahoo's symbol, with a dash for a share class (BRK-B).

    L, T, V and F after a dot are exchanges.
    """
    return re.sub(r"\.(?![LTVF])([A-Z])$", r"-\1", ticker)


@contextmanager
def asking_about(ticker: str) -> Iterator[Any]:
    """Yields a yfinance Ticker, and turns whatever goes wrong into a named error."""
    yfinance = imports.load("yfinance", without="pyarrow")  # Which pandas would load, for 30 MB.
    with _setting_up:
        session = _session(settings.FINAGENT_HOME)
    _last_reply.status, _last_reply.has_errors, _last_reply.too_large = 0, False, False
    try:
        yield yfinance.Ticker(symbol(ticker), session=session)
    except Exception as raised:
        # It would otherwise keep an error page as the answer for the life of the process.
        yfinance.data.YfData.cache_get.cache_clear()
        raise _named_error(ticker, raised) from raised
    # yfinance reads an error reply to an options or news request as "there are none".
    if _last_reply.status >= 400:
        raise _named_error(ticker, None)


def last_reply_had_errors() -> bool:
    return bool(_last_reply.has_errors)


def _named_error(ticker: str, raised: Exception | None) -> SourceError:
    from curl_cffi.requests import exceptions
    from yfinance.exceptions import YFPricesMissingError

    status = _last_reply.status
    if _last_reply.too_large:
        return SourceError(f"Yahoo's reply was larger than {MAX_BYTES // 10**6} MB, and was dropped.")
    if isinstance(raised, exceptions.Timeout):
        return Unresponsive("Yahoo did not answer in time. Try again in a few minutes.")
    if status == 0:
        return SourceError("Yahoo could not be reached. Check the network connection.")
    if status == 429:
        return RateLimited("Yahoo is rate limiting us. Try again in ten minutes.")
    if status == 404:
        return unknown(ticker)
    if isinstance(raised, YFPricesMissingError) and status in {200, 400}:
        return SourceError(f"Yahoo has no prices for {ticker} in that period. Use `prices import`.")
    if status >= 400:
        return SourceError(f"Yahoo answered with an error (HTTP {status}). Try again later.")
    return SourceError("Yahoo sent a reply that could not be read. Try again later, or upgrade yfinance.")


def unknown(ticker: str) -> UnknownSymbol:
    return UnknownSymbol(f"Yahoo does not know {ticker}. Check the spelling, or whether it was delisted.")


@lru_cache(maxsize=1)
def _session(home: Path) -> Any:
    """Sets up yfinance's one HTTP client per process. It has no setting for its address or most timeouts."""
    import yfinance
    from curl_cffi.curl import CURL_WRITEFUNC_ERROR
    from curl_cffi.requests import Response, Session

    class YahooSession(Session):
        is_accepted = False

        def request(self, method: Any, url: str, *args: Any, **options: Any) -> Any:
            # Given no cookie that it can keep, yfinance would ask for one again before every request.
            if url == _COOKIE_PAGE and self.is_accepted:
                return Response()
            if settings.FINAGENT_YAHOO_URL:
                url = settings.FINAGENT_YAHOO_URL + urlsplit(url)._replace(scheme="", netloc="").geturl()
            options["timeout"] = settings.FINAGENT_YAHOO_TIMEOUT_SECONDS
            _last_reply.status, body = 0, bytearray()

            def take(chunk: bytes) -> int:
                body.extend(chunk)
                return CURL_WRITEFUNC_ERROR if len(body) > MAX_BYTES else len(chunk)

            locks.pace("yahoo", settings.FINAGENT_YAHOO_REQUESTS_PER_SECOND)
            options["content_callback"] = take
            try:
                reply = super().request(method, url, *args, **options)
            finally:
                _last_reply.too_large = len(body) > MAX_BYTES
            reply.content = bytes(body)
            _last_reply.status = reply.status_code
            self.is_accepted = reply.ok and body.startswith(b"{")  # Data, and not a consent page or a crumb.
            _last_reply.has_errors = bool(_QUERY_ERRORS.search(reply.content))
            return reply

    yfinance.config.debug.hide_exceptions = False
    yfinance.set_tz_cache_location(str(home / "cache" / "yfinance"))
    for noisy in ("yfinance", "bs4.dammit"):  # It reads Yahoo's consent page with Beautiful Soup.
        logging.getLogger(noisy).disabled = True
    return YahooSession(impersonate="chrome")


def get_json(path: str, **query: str) -> Any:
    """Makes one request with yfinance's cookie and crumb.

    `Ticker.info` makes three, and fails if any does.
    """
    from yfinance.data import YfData

    return YfData().get_raw_json(_API + path, params={**query, "formatted": "false"})
