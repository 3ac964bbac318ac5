"""Chooses each slot's models and their order, and skips providers that keep failing."""

from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress
from contextvars import ContextVar
from dataclasses import dataclass
from datetime import datetime, timedelta
from urllib.parse import urlsplit

from django.conf import settings
from django.db.models import Exists, OuterRef, Q
from django.utils import timezone

from audit.base.errors import UserError
from audit.model_io import RULES, SLOTS, Refusal
from audit.models import ModelCall
from audit.pricing import PRICE_TABLE, PricedModel, bare_name, priced

DEFAULTS: dict[str, dict[str, tuple[str, ...]]] = {
    "anthropic": {
        "reader": ("claude-haiku-5-5", "claude-haiku-4-5", "claude-sonnet-5-6"),
        "persona": ("claude-sonnet-5-5", "claude-sonnet-5-6"),
        "judge": ("claude-haiku-4-5", "claude-sonnet-4-6", "claude-sonnet-5-6"),
    },
    "openai": {
        "reader": ("gpt-6-luna", "gpt-6.1-terra"),
        "persona": ("gpt-6.1-terra", "gpt-6.2-sol"),
        "judge": ("gpt-5.4-mini", "gpt-6-luna", "gpt-6.1-terra"),
    },
    "gemini": {
        "reader": ("gemini-3.1-flash-lite", "gemini-3.8-flash"),
        "persona": ("gemini-3.8-flash", "gemini-4-hydrogen"),
        "judge": ("gemini-3.1-flash-lite", "gemini-3.8-flash"),
    },
}
"""Each role's default, then its spares. These may cost more, so they cover a retirement, not an outage."""
RETIRED_FOR = timedelta(days=1)
"""How long a model that its provider does not know is passed over, before it is asked again."""
FAILURES_BEFORE_REST = 3
REST = timedelta(minutes=10)
REST_WITHOUT_FALLBACK = timedelta(minutes=1)

_chosen: ContextVar[Mapping[str, str] | None] = ContextVar("chosen_models", default=None)


@dataclass(frozen=True)
class ApiAccount:
    """How a provider is reached, and the names of the settings that say so."""

    key_setting: str
    url_setting: str

    @property
    def key(self) -> str:
        return getattr(settings, self.key_setting)

    @property
    def url(self) -> str:
        return getattr(settings, self.url_setting).rstrip("/")


def account(provider: str) -> ApiAccount:
    prefix = "OPENAI" if provider == "local" else provider.upper()
    return ApiAccount(f"{prefix}_API_KEY", f"{prefix}_BASE_URL")


@contextmanager
def using_models(models: Mapping[str, str]) -> Iterator[None]:
    """Routes these slots to these models, for the calling code alone. Other threads are not affected."""
    token = _chosen.set({**(_chosen.get() or {}), **models})
    try:
        yield
    finally:
        _chosen.reset(token)


def models_for(slot: str) -> tuple[str, ...]:
    if model := (_chosen.get() or {}).get(slot):
        return (bare_name(model),)
    chosen = settings.FINAGENT_SLOT_MODELS.get(slot) or _for_every_slot(slot) or _defaults(slot)
    return tuple(dict.fromkeys(map(bare_name, chosen))) or (RULES,)


def _for_every_slot(slot: str) -> list[str]:
    """Returns FINAGENT_MODEL, or [] for the judge if none of those models accepts temperature zero."""
    names = list(settings.FINAGENT_MODEL)
    if slot != "judge":
        return names
    with suppress(UserError):  # `rules` stands, and `route` reports a model that has no price.
        if not any(priced(bare_name(name)).temperature_zero for name in names):
            return []
    return names


def _defaults(slot: str) -> list[str]:
    local = settings.FINAGENT_LOCAL_MODELS[:1]
    # With local models, OPENAI_BASE_URL is the owner's own server, which has no GPT.
    hosted = [name for name in DEFAULTS if account(name).key and not (local and name == "openai")]
    return [DEFAULTS[provider][_role(slot)][0] for provider in hosted] + local


def _role(slot: str) -> str:
    return slot if slot in {"reader", "judge"} else "persona"


def current_routes() -> dict[str, str]:
    return {slot: models_for(slot)[0] for slot in SLOTS if slot != "reader"}


def uses_rules(slot: str) -> bool:
    return models_for(slot)[0] == RULES


def check_routes() -> None:
    for slot in SLOTS:
        if models_for(slot) != (RULES,):
            configured(slot)


def route(slot: str, temperature_zero: bool = False) -> list[PricedModel]:
    """Returns the models to try in turn, with a spare for each that is retired. Raises as `configured` does.

    With `temperature_zero`, those that do not accept it are left out while there is one that does.
    """
    models = configured(slot)
    if slot not in (_chosen.get() or {}):  # A model that is on trial must answer for itself.
        retired = retired_models(within=RETIRED_FOR)
        spares = [spare for model in models if model.name in retired for spare in _spares(slot, model)]
        in_service = [model for model in models if model.name not in retired]
        in_service += [spare for spare in spares if spare.name not in retired][:1]
        models = list(dict.fromkeys(in_service)) or models
    if temperature_zero:
        return [model for model in models if model.temperature_zero] or models
    return models


def _spares(slot: str, model: PricedModel) -> list[PricedModel]:
    """A model that we do not list has none: it is the owner's own, or another company's."""
    if model.local or not any(row.name == model.name for row in PRICE_TABLE):
        return []
    return [priced(name) for name in DEFAULTS[model.provider][_role(slot)]]


def retired_models(within: timedelta | None = None) -> set[str]:
    """Returns those that their provider did not know, and that have not answered since."""
    answered = ModelCall.objects.filter(
        model=OuterRef("model"), sent_at__gt=OuterRef("sent_at"), state=ModelCall.State.ANSWERED
    )
    unknown = ModelCall.objects.filter(~Exists(answered), refusal=Refusal.UNKNOWN_MODEL)
    if within:
        unknown = unknown.filter(sent_at__gt=timezone.now() - within)
    return set(unknown.values_list("model", flat=True))


def configured(slot: str) -> list[PricedModel]:
    """The slot's models in fallback order, or a UserError that says why they cannot be called."""
    names = models_for(slot)
    if names == (RULES,):
        raise UserError(f"No model is set for the {slot}. Set ANTHROPIC_API_KEY, or run `finagent init`.")
    if RULES in names:
        raise UserError(f"`rules` cannot be part of the {slot}'s fallback order: use it alone or remove it.")
    models = [priced(name) for name in names]
    for model in models:
        _check_account(model)
    return models


def _check_account(model: PricedModel) -> None:
    access = account(model.provider)
    if model.local and not access.url:
        raise UserError(f"{model.name} is local: set {access.url_setting}, such as http://127.0.0.1:8080/v1.")
    if not model.local and not access.key:
        raise UserError(f"{model.name} needs a key: set {access.key_setting}, or choose another model.")
    if not (access.key.isascii() and access.key.isprintable()):
        raise UserError(f"{access.key_setting} holds a character that no key has: paste it again.")
    if access.url and not _is_web_address(access.url):
        raise UserError(f"{access.url_setting} is not a web address: begin it with http:// or https://.")


def _is_web_address(url: str) -> bool:
    try:
        parts = urlsplit(url)
        return parts.scheme in {"http", "https"} and bool(parts.hostname) and parts.port != 0
    except ValueError:
        return False


def awake(slot: str, models: list[PricedModel], now: datetime) -> list[PricedModel]:
    """Filters out models whose provider is backing off. The back-off is shorter if no other model is left."""
    failures = {model: _last_of_a_run_of_failures(model) for model in models}

    def has_rested(model: PricedModel, rest: timedelta) -> bool:
        if not (call := failures[model]) or not call.ended_at:
            return True
        # Each try at a reader that hangs holds up a look, and the rules have read the document anyway.
        hung = slot == "reader" and call.ended_at >= call.deadline
        return not call.ended_at <= now < call.ended_at + (REST if hung else rest)

    rested = [model for model in models if has_rested(model, REST)]
    return rested or [model for model in models if has_rested(model, REST_WITHOUT_FALLBACK)]


def _last_of_a_run_of_failures(model: PricedModel) -> ModelCall | None:
    ended = ModelCall.objects.filter(provider=model.provider, sent_at__isnull=False, ended_at__isnull=False)
    # Each model has a rate limit of its own, so a busy reader must not silence the personas.
    relevant = ended.filter(Q(model=model.name) | ~Q(status=429)).only("outage", "ended_at", "deadline")
    latest = list(relevant.order_by("-ended_at")[:FAILURES_BEFORE_REST])
    return latest[0] if len(latest) == FAILURES_BEFORE_REST and all(call.outage for call in latest) else None
