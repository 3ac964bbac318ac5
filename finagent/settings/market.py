"""Market data."""

from finagent.settings import environment

FINAGENT_YAHOO_URL = environment.text("FINAGENT_YAHOO_URL").rstrip("/")
FINAGENT_YAHOO_TIMEOUT_SECONDS = float(environment.number("FINAGENT_YAHOO_TIMEOUT_SECONDS", "10"))
# Yahoo publishes no limit, so it gets the SEC's. A mock server needs none.
FINAGENT_YAHOO_REQUESTS_PER_SECOND = 500 if FINAGENT_YAHOO_URL else 8
