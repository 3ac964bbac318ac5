"""Market data."""

from finagent.settings import environment

FINAGENT_YAHOO_URL = environment.text("FINAGENT_YAHOO_URL").rstrip("/")
FINAGENT_YAHOO_TIMEOUT_SECONDS = float(environment.number("FINAGENT_YAHOO_TIMEOUT_SECONDS", "10"))
