from decimal import Decimal

import pytest

from audit import gateway
from audit.base.errors import UserError
from audit.model_io import SLOTS, Cause
from audit.routing import check_routes, models_for, uses_rules
from tests.audit.asking import ask, request_for


def test_with_no_key_every_slot_uses_rules_and_needs_no_budget(settings):
    settings.FINAGENT_DAILY_BUDGET_USD = Decimal(0)
    check_routes()
    assert all(uses_rules(slot) for slot in SLOTS)
    assert gateway.admit([request_for("bull")]) is None


def test_a_second_key_is_the_fallback_and_alone_is_the_default(settings):
    settings.OPENAI_API_KEY = "sk-second"
    assert models_for("judge") == ("gpt-5.4-mini",)
    settings.ANTHROPIC_API_KEY = "sk-first"
    assert [models_for(slot) for slot in ("reader", "risk", "judge")] == [
        ("claude-haiku-5-5", "gpt-6-luna"),
        ("claude-sonnet-5-5", "gpt-6.1-terra"),
        ("claude-haiku-4-5", "gpt-5.4-mini"),
    ]


@pytest.mark.parametrize("key", ["ANTHROPIC_API_KEY", "OPENAI_API_KEY", "GEMINI_API_KEY"])
def test_each_providers_defaults_pass_the_check(settings, key):
    setattr(settings, key, "sk-something")
    check_routes()
    assert not any(uses_rules(slot) for slot in SLOTS)


def test_a_slots_own_setting_wins_over_the_general_one(settings):
    settings.FINAGENT_MODEL = ["rules"]
    settings.FINAGENT_SLOT_MODELS = {"bear": ["anthropic/claude-opus-5-5", "openai/gpt-6-luna"]}
    assert (models_for("bear"), models_for("bull")) == (("claude-opus-5-5", "gpt-6-luna"), ("rules",))


def test_the_judge_skips_models_that_cannot_take_temperature_zero(model_server, settings):
    settings.FINAGENT_MODEL = ["claude-sonnet-5-5", "claude-haiku-4-5"]
    assert ask("judge", temperature_zero=True).model == "claude-haiku-4-5"


@pytest.mark.parametrize(
    ("changes", "words"),
    [
        ({"FINAGENT_MODEL": ["claude-sonnet-9"]}, "claude-sonnet-9 has no price"),
        ({"FINAGENT_MODEL": ["claude-haiku-4-5", "claude-haiku"]}, "claude-haiku has no price"),
        ({"FINAGENT_MODEL": ["gpt-5.4-mini"]}, "set OPENAI_API_KEY"),
        ({"FINAGENT_MODEL": ["claude-haiku-4-5", "rules"]}, "use it alone"),
        ({"FINAGENT_LOCAL_MODELS": ["smol"]}, "set OPENAI_BASE_URL"),
        ({"FINAGENT_MODEL_PRICES": ["claude-x=cheap"]}, "write NAME=INPUT/OUTPUT"),
        ({"ANTHROPIC_BASE_URL": "localhost:8080"}, "not a web address"),
        ({"ANTHROPIC_API_KEY": "“sk-pasted”"}, "paste it again"),
    ],
)
def test_a_mistake_is_named_before_anything_is_sent(model_server, settings, changes, words):
    for name, value in changes.items():
        setattr(settings, name, value)
    with pytest.raises(UserError, match=words):
        check_routes()
    failure = ask("judge", temperature_zero=True)
    assert (failure.cause, model_server.asked) == (Cause.CONFIGURATION, [])
    assert words in failure.detail


def test_one_model_for_every_slot_leaves_the_judge_one_that_takes_temperature_zero(model_server, settings):
    settings.FINAGENT_MODEL = ["claude-sonnet-5-5"]
    assert [models_for(slot) for slot in ("reader", "judge")] == [
        ("claude-sonnet-5-5",),
        ("claude-haiku-4-5",),
    ]
    settings.FINAGENT_MODEL = ["claude-sonnet-4-6"]
    assert models_for("judge") == ("claude-sonnet-4-6",)
