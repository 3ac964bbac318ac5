import pytest
from django.contrib.auth.models import User
from django.urls import reverse

from research.documents.reading import read_pending
from research.models import Document, Reading, Signal
from tests.research.documents.conftest import MORNING, store


@pytest.mark.parametrize("model", [Document, Signal, Reading])
def test_lists_take_few_queries_and_rows_are_read_only(acme, client, django_assert_max_num_queries, model):
    for number in range(15):
        store(f"Revenue was ${number}.5 billion, up 12% from a year ago.", acme)
    read_pending(acme, MORNING)
    client.force_login(User.objects.create_superuser("owner"), "django.contrib.auth.backends.ModelBackend")
    name = f"admin:research_{model._meta.model_name}"
    row = reverse(f"{name}_change", args=[model.objects.first().pk])

    with django_assert_max_num_queries(10):
        assert b"Revenue was $7.5 billion" in client.get(reverse(f"{name}_changelist")).content
    assert client.get(row).status_code == 200
    assert client.post(row, {}).status_code == 403
