from decimal import Decimal

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile
from django.utils import timezone

from research.models import Holding
from research.portfolio.snapshots import take_snapshot
from research.trading_days import closing_time, last_closed_day, shift
from tests.support.holdings import hold
from tests.support.pages import parsed, words


def held():
    return dict(Holding.objects.values_list("company__ticker", "quantity"))


def upload(client, content, **fields):
    file = SimpleUploadedFile("positions.csv", content)
    return client.post("/portfolio/import/", {"file": file, **fields}, follow=True)


def test_a_purchase_is_not_shown_as_a_gain(owner_client):
    hold(quantity=10, closes=[100, 100, 110])
    day = last_closed_day(timezone.now())
    take_snapshot(closing_time(shift(day, -2)))
    assert "needs two daily snapshots" in words(owner_client.get("/portfolio/"))

    owner_client.post("/portfolio/add/", {"ticker": "acme", "quantity": "50"})
    take_snapshot(closing_time(shift(day, -1)))
    take_snapshot(closing_time(day))
    response = owner_client.get("/portfolio/")
    assert words(response, "h1") == "$5,500"
    assert words(response, ".legend") == "Yours +10.0% SPY 0.0%"
    assert len(parsed(response).css("polyline")) == 2


def test_what_cannot_be_valued_is_named(owner_client):
    hold()
    response = upload(owner_client, b"VOD.L 100\nMSFT 5\nKO")
    assert "leaves out 2 holdings" in words(response)
    assert (
        words(response, "tbody tr:not(:first-child)")
        == "KO watched MSFT 5 no recent price VOD.L 100 priced in GBP"
    )


def test_adding_and_removing_ask_no_service(owner_client, yahoo_server, sec_server):
    owner_client.post("/portfolio/add/", {"ticker": " brk/b", "quantity": "2.5"})
    assert held() == {"BRK.B": Decimal("2.5")}
    response = owner_client.post("/portfolio/remove/", {"ticker": "BRK.B"}, follow=True)
    assert "Removed: BRK.B (was 2.5)." in words(response)
    assert not (held() or yahoo_server.requests or sec_server.requests)


@pytest.mark.parametrize(
    ("action", "fields", "cause"),
    [
        ("add", {"ticker": "Apple Inc"}, "is not a ticker"),
        ("add", {"ticker": "ACME", "quantity": "NaN"}, "not a quantity"),
        ("add", {"ticker": "ACME", "quantity": "1e40"}, "not a quantity"),
        ("add", {"ticker": "ACME", "quantity": "0"}, "is zero"),
        ("remove", {"ticker": "MSFT"}, "not among your holdings"),
        ("import", {"replace": "on"}, "Choose a file"),
    ],
)
def test_bad_input_gets_a_cause_and_changes_nothing(owner_client, action, fields, cause):
    upload(owner_client, b"ACME 10")
    assert cause in words(owner_client.post(f"/portfolio/{action}/", fields, follow=True), ".error")
    assert held() == {"ACME": 10}


def test_an_import_keeps_other_holdings_unless_told_to_replace(owner_client):
    upload(owner_client, b"ACME 10")
    export = "Symbol;Quantity\nAAPL;1.234\nSPAXX;50\n".encode("utf-16")
    assert "Say which with “Decimal mark” below." in words(upload(owner_client, export), ".error")
    assert words(upload(owner_client, b"", replace="on"), ".error").endswith("Nothing was changed.")

    response = upload(owner_client, export, decimal="comma")
    assert held() == {"ACME": 10, "AAPL": 1234}
    assert "SPAXX" in words(response, ".warning")
    upload(owner_client, export, decimal="comma", replace="on")
    assert held() == {"AAPL": 1234}
