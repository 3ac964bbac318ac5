"""No value that a form accepts brings down a page or a worker, and a reviewer is offered no form."""

import pytest
from django.contrib import admin
from django.contrib.auth.models import Group, User
from django.test import RequestFactory
from django.urls import reverse
from django.utils import timezone

from audit.models import Event
from audit.pause import pause, resume
from finagent.jobs import control_worker
from finagent.pipeline.ticks import explain
from finagent.service import beat
from research.models import Feed, Manager
from tests.support.commands import run_json
from tests.support.forms import crawl, forms_on
from tests.support.holdings import hold_with_results
from tests.support.pages import parsed

AWKWARD = [
    "",
    "0",
    "-1",
    "30",
    "9" * 30,
    "1e400",
    "NaN",
    "0.0000001",
    "bf/b",
    "a b\x00",
    "²",
    "[1]",
    "0001-01-01",
    "9999-12-31",
    "x" * 300,
]


@pytest.fixture
def a_day(ntfy):
    hold_with_results()
    run_json("thesis", "add", "ACME", "price below 150")
    run_json("brief")
    beat.install()
    Feed.objects.create(url="http://127.0.0.1:9/feed")
    Manager.objects.create(cik=1)


def assert_still_serving(client, after):
    for address in ("/", "/portfolio/", "/healthz"):
        assert client.get(address).status_code in (200, 503), after
    explain(timezone.now())


def try_awkward_values(client, method, action, fields):
    for name in fields:
        for value in AWKWARD:
            logged = Event.objects.count()
            response = getattr(client, method)(action, fields | {name: value})
            assert response.status_code < 500, (action, name, value)
            if Event.objects.count() > logged:
                assert_still_serving(client, (action, name, value))


def assert_workers_and_pages_run(client):
    resume()
    run_json("brief")
    control_worker.sync_portfolio(timezone.now())
    control_worker.deliver(timezone.now())
    assert not Event.objects.filter(kind__endswith="crashed").exists()
    assert len(crawl(client)) > 3


def test_the_forms_on_the_pages(a_day, owner_client):
    pause()
    pages = crawl(owner_client)
    found = {
        (m, action, *fields): fields for at, page in pages.items() for m, action, fields in forms_on(at, page)
    }
    assert len(found) > 8
    # Removing the holding comes last, since the other forms need it.
    for (method, action, *_), fields in sorted(found.items(), key=lambda form: "remove" in form[0][1]):
        try_awkward_values(owner_client, method, action, fields)
    assert_workers_and_pages_run(owner_client)


def test_the_forms_in_the_admin(a_day, owner_client, owner_account):
    request = RequestFactory().get("/")
    request.user = owner_account
    tried = set()
    for model, model_admin in admin.site._registry.items():
        name = f"admin:{model._meta.app_label}_{model._meta.model_name}"
        row = model.objects.first()
        if model in (User, Group):  # Django's own forms, one of which can log this client out.
            continue
        if row and model_admin.has_change_permission(request):
            address = reverse(f"{name}_change", args=[row.pk])
        elif model_admin.has_add_permission(request):
            address = reverse(f"{name}_add")
        else:
            continue
        for form in forms_on(address, parsed(owner_client.get(address))):
            try_awkward_values(owner_client, *form)
            tried.add(model.__name__)
    assert {"Company", "Feed", "Holding", "CrontabSchedule", "PeriodicTask"} <= tried
    assert_workers_and_pages_run(owner_client)


def test_a_reviewer_is_offered_no_form_that_would_be_refused(a_day, reviewer_client):
    pause()
    pages = crawl(reviewer_client)
    assert {"/portfolio/", "/phone/", "/holdings/ACME/"} <= set(pages)
    offered = [
        action for at, page in pages.items() for method, action, _ in forms_on(at, page) if method == "post"
    ]
    assert offered == []
