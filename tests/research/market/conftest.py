import pytest

from research.models import Company


@pytest.fixture
def acme():
    return Company.objects.create(ticker="ACME", name="Acme Rockets Inc.")


@pytest.fixture
def apple():
    return Company.objects.create(ticker="AAPL", name="Apple Inc.")


@pytest.fixture
def snapshots(samples):
    return samples / "yahoo" / "snapshots"
