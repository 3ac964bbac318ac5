"""The always-on service."""

from finagent.settings import environment

REDIS_URL = environment.secret("REDIS_URL")
