from decimal import Decimal

import pytest
from django.contrib.auth.models import User
from django.utils import timezone

from audit.models import Event
from research.models import Holding, SyncedHolding
from research.portfolio.holdings import set_quantities
from research.portfolio.snapshots import take_snapshot


@pytest.fixture
def synced(client):
    client.force_login(User.objects.create_superuser("owner"), "django.contrib.auth.backends.ModelBackend")
    set_quantities({"AAPL": Decimal(5)}, "alpaca")
    return Holding.objects.get()


@pytest.mark.parametrize(
    ("model", "shown"), [("holding", "AAPL"), ("syncedholding", "AAPL"), ("portfoliosnapshot", "1 portfolio")]
)
def test_each_list_opens(client, synced, model, shown):
    take_snapshot(timezone.now())
    assert shown in client.get(f"/admin/research/{model}/").text


def test_an_edit_is_logged_and_makes_the_holding_the_owners(client, synced):
    client.post(f"/admin/research/holding/{synced.pk}/change/", {"quantity": "7"})
    assert (Holding.objects.get().quantity, SyncedHolding.objects.count()) == (7, 0)
    assert Event.objects.filter(kind="holdings.changed", payload__source="admin").exists()


def test_a_synced_holding_can_be_deleted(client, synced):
    client.post(f"/admin/research/holding/{synced.pk}/delete/", {"post": "yes"})
    assert not Holding.objects.exists()
