import json
from decimal import Decimal
from importlib.metadata import distribution

import pytest

from audit.pricing import PRICE_TABLE, Usage, priced
from tests.audit.asking import ask, request_for

# Newer than litellm's table, and announced at the price of the model before them.
PRICED_AS = {"claude-sonnet-5-6": "claude-sonnet-5-5", "claude-opus-5-6": "claude-opus-5-5"}


@pytest.fixture(scope="module")
def litellm_prices():
    path = distribution("litellm").locate_file("litellm/model_prices_and_context_window_backup.json")
    return json.loads(path.read_bytes())


@pytest.mark.parametrize("model", PRICE_TABLE, ids=lambda model: model.name)
def test_each_row_agrees_with_litellms_own_table(model, litellm_prices):
    name = PRICED_AS.get(model.name, model.name)
    theirs = litellm_prices[f"gemini/{name}" if model.provider == "gemini" else name]
    steps = {"": model.rates}
    if model.long_context:
        steps[f"_above_{model.long_context[0] // 1000}k_tokens"] = model.long_context[1]
    assert len([name for name in theirs if name.startswith("input_cost") and name.endswith("k_tokens")]) == (
        len(steps) - 1
    )
    for step, rates in steps.items():
        prompt = theirs[f"input_cost_per_token{step}"]
        expected = [
            prompt,
            theirs[f"output_cost_per_token{step}"],
            theirs.get(f"cache_creation_input_token_cost{step}", prompt),
            theirs[f"cache_read_input_token_cost{step}"],
        ]
        assert [float(rate) / 1e6 for rate in vars(rates).values()] == pytest.approx(
            expected, abs=0, rel=1e-9
        )


def test_the_long_context_step_counts_cached_tokens_and_prices_the_whole_call():
    haiku = priced("claude-haiku-5-5")
    assert haiku.cost(Usage(input=50_000, cache_read=50_000, output=1000)) == Decimal("0.006")
    assert haiku.cost(Usage(input=50_000, cache_read=60_000, output=1000)) == Decimal("0.0305")


def test_the_worst_case_covers_a_token_for_every_byte():
    sonnet = priced("claude-sonnet-5-5")
    request = request_for(prefix="🙂" * 5000)
    assert sonnet.worst_case(request) > sonnet.cost(
        Usage(cache_write=20_000, output=sonnet.max_tokens(request))
    )


def test_the_owner_can_price_a_new_model(model_server, settings):
    settings.FINAGENT_MODEL = ["claude-sonnet-9"]
    settings.FINAGENT_MODEL_PRICES = ["claude-sonnet-9=$2/10/0.1", "openai/mistral-large=.5/1.5/t0"]
    reply = ask("bull", schema={"type": "object", "properties": {}, "additionalProperties": False})
    [asked] = model_server.asked
    assert reply.cost_usd == Decimal(asked.tokens.input * 2 + asked.tokens.output * 10) / 10**6
    assert reply.text == "ok"
    assert priced("mistral-large").temperature_zero
    assert not priced("claude-sonnet-9").temperature_zero


def test_a_new_claude_has_room_to_think_and_cheap_cache_reads(model_server, settings):
    settings.FINAGENT_MODEL, settings.FINAGENT_MODEL_PRICES = ["claude-sonnet-9"], ["claude-sonnet-9=2/10"]
    ask("bull", max_tokens=200)
    [asked] = model_server.asked
    assert (asked.max_tokens, asked.body["output_config"]) == (1224, {"effort": "low"})
    assert priced("claude-sonnet-9").cost(Usage(cache_read=10**6)) == Decimal("0.20")
