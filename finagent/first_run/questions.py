"""The settings that `init` asks for, and what makes an answer acceptable."""

import logging
import re
from collections.abc import Callable
from dataclasses import dataclass
from urllib.parse import urlsplit

from audit.base.errors import UserError
from finagent import environment


def _key(typed: str) -> str:
    if not re.fullmatch(r"[!-~]+", typed):
        raise UserError("A key has no spaces or accents. Paste it again.")
    return typed


def _paper_key(typed: str) -> str:
    if not typed.startswith("PK"):
        raise UserError("That is not a paper key, and live keys are refused. Use one that starts PK.")
    return _key(typed)


def _contact(typed: str) -> str:
    if not (re.search(r"\S+@\S+\.\S+", typed) and typed.isascii()):
        raise UserError("Write it without accents, like Your Name you@example.com.")
    return typed


def _dollars(typed: str) -> str:
    if not re.fullmatch(r"\$?(\d+(\.\d*)?|\.\d+)", typed):
        raise UserError("Write an amount in dollars, such as 2.00.")
    return typed.removeprefix("$")


def _web_address(typed: str) -> str:
    if not re.fullmatch(r"https?://\S+", typed):
        raise UserError("Write a web address that begins with https://.")
    return typed


def _origin(typed: str) -> str:
    origin = environment.base_url(typed).origin
    try:
        urlsplit(origin).port  # noqa: B018 (reading it checks it)
    except ValueError as error:
        raise UserError(f"That is not an address ({error}).") from None
    return origin


def apprise_urls(typed: str) -> str:
    from apprise import Apprise

    logging.getLogger("apprise").propagate = False  # Its warnings quote the URL.
    if not Apprise().add(typed):
        raise UserError("Apprise cannot read one of the notification URLs. Write it like ntfys://TOPIC.")
    return typed


@dataclass(frozen=True)
class Question:
    name: str
    prompt: str
    check: Callable[[str], str] = _key
    """Returns the value to save, or raises UserError."""
    secret: bool = True

    def accept(self, typed: str) -> str:
        """Validates an answer, after stripping what a paste includes: the setting's name, quotes, spaces."""
        value = typed.strip().removeprefix("export ").removeprefix(f"{self.name}=").strip("\"' ")
        if not value.isprintable():
            raise UserError("It holds a character that cannot be saved. Type or paste it again.")
        return self.check(value)


BUDGET = Question(
    "FINAGENT_DAILY_BUDGET_USD", "Most to spend a day, in dollars (2.00 unless set)", _dollars, False
)
MODELS = (
    Question("ANTHROPIC_API_KEY", "Anthropic API key"),
    Question("OPENAI_API_KEY", "OpenAI API key, as a fallback or alone"),
    BUDGET,
)
SEC = Question("FINAGENT_SEC_CONTACT", "Your name and e-mail address", _contact, False)
CALLS = Question("ALPHAVANTAGE_API_KEY", "Alpha Vantage key")
ADDRESS = Question("FINAGENT_BASE_URL", "The address that your phone opens", _origin, False)
PHONE = Question("FINAGENT_NOTIFY_URLS", "ntfy or Apprise URL", apprise_urls)
EXTRAS = (
    Question("GEMINI_API_KEY", "Gemini API key"),
    Question("ALPACA_API_KEY", "Alpaca paper key", _paper_key),
    Question("ALPACA_SECRET_KEY", "Alpaca paper secret"),
    Question("LANGFUSE_PUBLIC_KEY", "Langfuse public key"),
    Question("LANGFUSE_SECRET_KEY", "Langfuse secret key"),
    Question("LANGFUSE_BASE_URL", "Langfuse address, unless it is cloud.langfuse.com", _web_address, False),
    Question("FINAGENT_PING_URL", "An outside monitor's ping URL", _web_address),
)
# Never asked, but copied from the environment: a key saved without its address would go to the wrong server.
ADDRESSES_OF_KEYS = tuple(
    Question(name, "", _web_address, False)
    for name in ("ANTHROPIC_BASE_URL", "OPENAI_BASE_URL", "GEMINI_BASE_URL", "LANGFUSE_HOST")
)
ALL = (*MODELS, SEC, CALLS, ADDRESS, PHONE, *EXTRAS, *ADDRESSES_OF_KEYS)
