"""Watching the service from outside."""

from finagent.settings import environment

# Whoever knows this URL can tell the monitor that all is well.
FINAGENT_PING_URL = environment.secret("FINAGENT_PING_URL")
