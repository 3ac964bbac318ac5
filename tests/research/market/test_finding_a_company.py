import pytest

from audit.base.errors import UserError
from research.companies import find_company
from research.models import Company


def test_a_new_ticker_is_named_by_yahoo_and_asked_about_once(yahoo_server):
    yahoo_server.serve_prices("BRK-B", [480, 481], "2025-08-29", name="Berkshire Hathaway Inc.")

    first, second = find_company(" brk/b "), find_company("BRK-B")

    assert first == second
    assert (first.ticker, first.name, first.is_fund) == ("BRK.B", "Berkshire Hathaway Inc.", False)
    assert yahoo_server.asked == [("quote", "BRK-B")]


def test_a_fund_and_a_london_listing_are_recognised(yahoo_server):
    yahoo_server.serve_prices("VOO", [590], "2025-08-29", fund=True)
    yahoo_server.serve_prices("VOD.L", [88.5], "2025-08-29", currency="GBp")

    assert find_company("VOO").is_fund
    assert find_company("vod.l").currency == "GBP"


def test_an_unknown_ticker_is_refused_and_not_stored(yahoo_server):
    with pytest.raises(UserError, match="Yahoo does not know APPL"):
        find_company("APPL")

    assert not Company.objects.exists()


def test_a_stored_company_outlives_its_delisting(yahoo_server):
    held = Company.objects.create(ticker="GONE")

    assert find_company("GONE") == held


def test_a_bare_row_made_in_an_outage_is_filled_in_later(yahoo_server):
    yahoo_server.serve_prices("ACME", [10], "2025-08-29", name="Acme Corp")
    yahoo_server.fail(500)
    assert find_company("ACME").name == ""

    yahoo_server.failures.clear()
    assert find_company("ACME").name == "Acme Corp"


def test_offline_the_currency_follows_the_exchange():
    assert [find_company(ticker).currency for ticker in ("AAPL", "BRK.B", "VOD.L")] == ["USD", "USD", "GBP"]


def test_the_sec_gives_the_cik_and_vouches_for_a_ticker_that_yahoo_lacks(yahoo_server, sec_server):
    cik = sec_server.add_company("NEWCO", name="Newco Holdings")

    company = find_company("newco")

    assert (company.cik, company.name) == (cik, "Newco Holdings")
