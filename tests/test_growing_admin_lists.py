"""The shortcuts that keep a long list quick offer the same choices as Django's own."""

from datetime import UTC, datetime

from audit.log import record
from debate.models import Check
from tests.support.admin_rows import make_row
from tests.support.pages import words


def test_a_filter_offers_each_value_once_in_order(owner_client):
    for kind in ("tick", "check", "tick", "verdict"):
        record(kind)
    page = owner_client.get("/admin/audit/event/", {"kind": "tick"})
    assert words(page, '[data-filter-title="kind"] li') == "All check tick verdict"
    assert len(page.context["cl"].result_list) == 2


def test_the_date_bar_spans_the_years_by_new_yorks_clock(owner_client):
    for at in (datetime(2024, 1, 1, 3, tzinfo=UTC), datetime(2025, 6, 1, 12, tzinfo=UTC)):
        Check.objects.filter(pk=make_row(Check).pk).update(as_of=at)
    assert words(owner_client.get("/admin/debate/check/"), ".toplinks a") == "2023 2024 2025"
    assert words(owner_client.get("/admin/debate/check/?as_of__year=2025"), ".toplinks a").endswith(
        "June 2025"
    )
