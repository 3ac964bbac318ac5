import pytest
from django.contrib.auth import get_user_model

from research.models import Holding
from tests.support.holdings import hold


@pytest.mark.parametrize("path", ["/portfolio/remove/", "/holdings/ACME/thesis/", "/phone/devices/"])
def test_a_reviewer_reads_the_pages_and_changes_nothing(client, path):
    hold()
    reviewer = get_user_model().objects.create_user("reviewer", is_staff=True)
    client.force_login(reviewer, "django.contrib.auth.backends.ModelBackend")
    assert client.get("/portfolio/").status_code == 200
    assert client.post(path, {"ticker": "ACME"}).status_code == 403
    assert Holding.objects.exists()
    assert client.post("/logout/").status_code == 302
