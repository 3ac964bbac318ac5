from dataclasses import dataclass

import pytest

from tests.support.model_server import ModelServer


@dataclass
class Route:
    slot: str
    server: ModelServer


@pytest.fixture(params=["anthropic SDK", "litellm to OpenAI"])
def route(request):
    """Each of the two ways that a call can travel."""
    server = request.getfixturevalue("openai_server" if "OpenAI" in request.param else "model_server")
    return Route("bull", server)
