import pytest


@pytest.fixture
def online(settings):
    """Fetching is on, and links may lead to this test's loopback servers."""
    settings.FINAGENT_OFFLINE = False
    settings.FINAGENT_ALLOW_PRIVATE_LINKS = True
