from dataclasses import dataclass

import pytest

from tests.support.model_server import ModelServer


@dataclass
class Route:
    slot: str
    server: ModelServer


@pytest.fixture(params=["anthropic SDK", "litellm to Anthropic", "litellm to OpenAI"])
def route(request, settings):
    """Each of the three ways that a call can travel."""
    server = request.getfixturevalue("openai_server" if "OpenAI" in request.param else "model_server")
    if request.param == "litellm to Anthropic":
        settings.FINAGENT_SLOT_MODELS = {"judge": ["claude-sonnet-5-5"]}
    return Route("judge" if request.param == "litellm to Anthropic" else "bull", server)
