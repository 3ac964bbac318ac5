import pytest
from django.contrib.auth.models import User

from audit import langfuse
from audit.models import Event, LangfuseExchange, ModelCall, Pause
from audit.pause import current_pause, is_paused, pause
from tests.audit.asking import ask


@pytest.fixture
def owner(client):
    client.force_login(User.objects.create_superuser("owner"), "django.contrib.auth.backends.ModelBackend")
    return client


@pytest.mark.parametrize("model", [Event, ModelCall, LangfuseExchange, Pause])
def test_each_record_can_be_read_but_not_changed(owner, model_server, langfuse_server, model):
    ask(text="<script>alert(1)</script>")
    langfuse.send_pending()
    pause("<script>alert(1)</script>")
    page = f"/admin/audit/{model._meta.model_name}/"
    row = f"{page}{model.objects.first().pk}/"

    for response in (owner.get(page), owner.get(page, {"q": "ACME"}), owner.get(f"{row}change/")):
        assert response.status_code == 200
        assert "<script>alert" not in response.text
    assert owner.post(f"{row}change/").status_code == owner.post(f"{row}delete/").status_code == 403


def test_the_owner_can_pause_and_resume(owner):
    owner.post("/admin/audit/pause/add/", {"reason": "earnings week"})
    assert current_pause().reason == "earnings week"
    owner.post("/admin/audit/pause/", {"action": "resume_spending", "_selected_action": current_pause().pk})
    assert not is_paused()
    assert [event.kind for event in Event.objects.order_by("id")] == ["paused", "resumed"]
