from datetime import timedelta

import pytest
import time_machine

from audit.base.errors import UserError
from research.companies import rename_company
from research.market.prices import price_findings, store_bars
from research.models import Company, Holding, ListedFiling
from research.sec.filings import refresh_filings
from tests.research.market.made_up import FRIDAY, MORNING, bars, wobble


def poll(company, home, days=0):
    (home / "edgar/company_tickers.json").unlink(missing_ok=True)
    with time_machine.travel(MORNING + timedelta(days=days), tick=False):
        failure = refresh_filings(company, MORNING + timedelta(days=days))
    company.refresh_from_db()
    return failure


def test_a_ticker_is_followed_to_a_new_filer_and_nothing_of_either_is_lost(sec_server, home):
    old = sec_server.add_company("PETR")
    petrel = Company.objects.create(ticker="PETR")
    poll(petrel, home)
    last = sec_server.file(old, "8-K", "The old company's last word.", "2025-09-03 08:00", items=["8.01"])
    new = sec_server.add_company("PETR", "Petrel Holdings")
    first = sec_server.file(new, "8-K", "The accounts are wrong.", "2025-08-20 08:00", items=["4.02"])

    assert poll(petrel, home, days=2) is None
    assert petrel.cik == new
    assert set(petrel.documents.values_list("external_id", flat=True)) == {last, first}

    Company.objects.filter(pk=petrel.pk).update(cik=old)
    poll(petrel, home, days=3)
    assert petrel.cik == old


def test_filings_do_not_wait_on_the_list_of_tickers(sec_server, home):
    petrel = Company.objects.create(ticker="PETR", cik=sec_server.add_company("PETR"))
    sec_server.file("PETR", "8-K", "Some news.", "2025-08-29 08:00", items=["8.01"])
    sec_server.fail("down", "company_tickers")

    assert poll(petrel, home) is None
    assert petrel.documents.count() == 1


def test_reports_too_old_to_fetch_are_still_listed(sec_server, home):
    sec_server.file("PETR", "8-K", "Old news.", "2024-03-01 08:00", items=["4.02"])
    petrel = Company.objects.create(ticker="PETR")

    poll(petrel, home)
    poll(petrel, home, days=1)

    assert [row.items for row in ListedFiling.objects.all()] == [["4.02"]]
    assert not petrel.documents.exists()


@time_machine.travel(MORNING, tick=False)
@pytest.mark.parametrize(
    ("listed_as", "advice"),
    [
        (
            "NEW",
            "The SEC now lists the company as NEW: to follow it, run `finagent holdings rename OLD NEW`.",
        ),
        (None, "acquired or delisted: run `finagent holdings remove OLD`."),
        ("OLD", "if it is gone, `finagent holdings remove OLD`."),
    ],
)
def test_when_prices_stop_the_new_ticker_or_removal_is_offered(sec_server, yahoo_server, listed_as, advice):
    sec_server.add_company("ELSE")
    company = Company.objects.create(ticker="OLD", cik=sec_server.add_company(listed_as, "Old Corp"))
    store_bars(company, bars(wobble(100), "2025-08-15"), "yahoo")

    assert price_findings(company, MORNING).gaps[0].endswith(advice)


@time_machine.travel(MORNING, tick=False)
def test_an_outage_is_not_taken_for_a_delisting(sec_server, yahoo_server):
    company = Company.objects.create(ticker="OLD", cik=1)
    store_bars(company, bars(wobble(100), "2025-08-15"), "yahoo")
    yahoo_server.fail(500)

    assert "holdings" not in price_findings(company, MORNING).gaps[0]


def test_a_renamed_company_keeps_its_holding_and_is_priced_again(yahoo_server):
    holding = Holding.objects.create(company=Company.objects.create(ticker="OLD"))
    yahoo_server.serve_prices("NEW", wobble(100), FRIDAY)

    company = rename_company("old", "new")

    assert Holding.objects.get(company__ticker="NEW") == holding
    assert price_findings(company, MORNING).value("close") == 100


def test_a_rename_never_merges_two_companies():
    Company.objects.bulk_create([Company(ticker="OLD"), Company(ticker="NEW")])

    with pytest.raises(UserError, match="NEW has records of its own"):
        rename_company("OLD", "NEW")
