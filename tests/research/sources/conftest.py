import pytest

from research.models import Company, Holding


@pytest.fixture
def online(settings):
    """Fetching is on, and links may lead to this test's loopback servers."""
    settings.FINAGENT_OFFLINE = False
    settings.FINAGENT_ALLOW_PRIVATE_LINKS = True


@pytest.fixture
def hold():
    def hold(ticker, name="", **fields):
        company = Company.objects.create(ticker=ticker, name=name, **fields)
        Holding.objects.create(company=company, quantity=1)
        return company

    return hold
