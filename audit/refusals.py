"""Refusals by a provider that only the owner can mend: which still stand, and what to do about each."""

from collections.abc import Collection
from dataclasses import dataclass
from datetime import datetime

from django.conf import settings
from django.db.models import Max

from audit.base.errors import UserError
from audit.model_io import PERSONA_SLOTS, SLOTS, Refusal
from audit.models import ModelCall
from audit.routing import account, models_for, retired_models, route

PROVIDER_NAMES = {
    "anthropic": "Anthropic",
    "openai": "OpenAI",
    "gemini": "Gemini",
    "local": "The model server",
}
OF_THE_ACCOUNT = (Refusal.KEY_REJECTED, Refusal.NO_CREDIT, Refusal.SPEND_LIMIT)
"""These hold for all of a provider's models, so an answer from any of them ends one."""


@dataclass(frozen=True)
class Refused:
    refusal: Refusal
    provider: str
    model: str

    @property
    def subject(self) -> str:
        return self.provider if self.refusal in OF_THE_ACCOUNT else self.model


def standing(now: datetime) -> list[Refused]:
    """Returns the latest refusal of each model that is still in use and has not answered since."""
    in_use = {model for slot in SLOTS for model in models_for(slot)}
    calls = ModelCall.objects.filter(refusal__in=list(Refusal), sent_at__lte=now)
    rows = calls.values_list("refusal", "provider", "model").annotate(at=Max("sent_at")).order_by("at")
    latest = {model: (Refused(Refusal(code), provider, model), at) for code, provider, model, at in rows}
    # A spare's own retirement is nothing that the owner could mend, but a fault of the account is.
    spares = {spare for model in in_use & latest.keys() for spare in stand_ins(model)}
    in_use |= {spare for spare in spares & latest.keys() if latest[spare][0].refusal in OF_THE_ACCOUNT}
    return [each for each, at in latest.values() if each.model in in_use and not _answered_since(each, at)]


def _answered_since(refused: Refused, at: datetime) -> bool:
    later = ModelCall.objects.filter(provider=refused.provider, ended_at__gt=at, sent_at__gt=at)
    if refused.refusal not in OF_THE_ACCOUNT:
        later = later.filter(model=refused.model)
    return later.filter(state=ModelCall.State.ANSWERED).exists()


def explain(refused: Refused) -> str:
    """Returns the cause and the remedy. The provider's own words stay out, since some quote the key."""
    who, access, model = PROVIDER_NAMES[refused.provider], account(refused.provider), refused.model
    match refused.refusal:
        case Refusal.KEY_REJECTED:
            return f"{who} rejected the API key. Check {access.key_setting}: `finagent init` replaces it."
        case Refusal.NO_CREDIT:
            return f"The {who} account is out of credit. Add some on its billing page."
        case Refusal.SPEND_LIMIT:
            return f"The {who} account is at its monthly spend limit. Raise it on its billing page."
        case Refusal.NO_ACCESS:
            return f"{who} does not let this key use {model}. Check {access.key_setting} and its permissions."
        case Refusal.UNKNOWN_MODEL if refused.provider == "local":
            return f"{who} does not know the model {model}. Load it there, or check {access.url_setting}."
        case Refusal.UNKNOWN_MODEL:
            cause = f"{who} does not know the model {model}, which may be retired."
            return f"{cause} Choose another with {' and '.join(_settings_for(model))}."


def stand_ins(model: str) -> list[str]:
    """Returns the models that do a retired one's work meanwhile."""
    slots = [slot for slot in SLOTS if model in models_for(slot)]
    try:
        first = [route(slot, temperature_zero=slot == "judge")[0].name for slot in slots]
    except UserError:  # A mistake in the settings, which has a warning of its own.
        return []
    gone = {model, *retired_models()}
    return [name for name in dict.fromkeys(first) if name not in gone]


def _settings_for(model: str) -> Collection[str]:
    """Returns the settings that replace a model. The judge can ignore FINAGENT_MODEL, so it needs its own."""
    names = [
        "FINAGENT_MODEL"
        if slot in PERSONA_SLOTS and not settings.FINAGENT_SLOT_MODELS.get(slot)
        else f"FINAGENT_MODEL_{slot.upper()}"
        for slot in SLOTS
        if model in models_for(slot)
    ]
    return dict.fromkeys(names or ["FINAGENT_MODEL"])
