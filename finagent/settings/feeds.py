"""Feeds, podcasts and the transcript service."""

from finagent.settings import environment

FINAGENT_ALLOW_PRIVATE_LINKS = environment.flag("FINAGENT_ALLOW_PRIVATE_LINKS")
FINAGENT_WHISPER_MODEL = environment.text("FINAGENT_WHISPER_MODEL", "small")

ALPHAVANTAGE_API_KEY = environment.secret("ALPHAVANTAGE_API_KEY")
ALPHAVANTAGE_BASE_URL = environment.text("ALPHAVANTAGE_BASE_URL", "https://www.alphavantage.co").rstrip("/")
FINAGENT_TRANSCRIPT_REQUESTS_A_DAY = int(environment.number("FINAGENT_TRANSCRIPT_REQUESTS_A_DAY", "25"))
