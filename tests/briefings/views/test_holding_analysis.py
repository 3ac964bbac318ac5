"""The holding's page as the one to read before deciding, and income on Portfolio."""

from debate.inputs.theses import add_tripwire, set_thesis
from tests.debate.test_dividends import payer
from tests.research.analysis.test_kinds_of_company import MAKER, OWES, filer, that_morning
from tests.support.commands import run_json
from tests.support.pages import PHONE, log_in, parsed, words

__all__ = ["that_morning"]


def test_it_gives_the_thesis_tripwires_valuation_and_trends_in_that_order(owner_client):
    company = filer(MAKER, OWES, new_shares=1)
    set_thesis(company, "It keeps its customers.")
    add_tripwire(company, "operating margin below 12%")
    run_json("brief")

    response = owner_client.get("/holdings/ACME/")

    page, text = parsed(response), words(response)
    headings = [heading.text() for heading in page.css("h2")]
    assert headings[:4] == ["Your thesis", "Tripwires", "Price", "Valuation and dividend"]
    assert "16.0% at the last look, 4.0 points above the level" in text
    assert "Low 20.0 Median 20.1 High 20.2" in text and "Your shares pay you $10.00 a year." in text
    assert page.css_first(".band circle").attributes["cx"] == "0.0%"
    assert "Share count 100M" in words(response, ".trends")


def test_a_cut_is_in_the_story_and_on_the_price_chart(owner_client):
    payer(1, 1, 1, 0.5)
    run_json("brief")

    response = owner_client.get("/holdings/ACME/")

    assert "Cut its dividend by 50%" in words(response, "#story + ul")
    assert "Cut its dividend by 50%" in words(response, ".chart figcaption")


def test_portfolio_gives_each_payers_income_and_the_total(owner_client):
    filer(MAKER, OWES)

    income = words(owner_client.get("/portfolio/"), "#income")

    assert "$10 a year at today’s rates, a yield of 2.50%" in income
    assert "ACME $0.25 a quarter 2.50% 2.0× cover $10.00 ex ≈" in income


def test_nothing_is_wider_than_a_phone(owner_account, site, chromium):
    filer(MAKER, OWES)
    page = chromium.new_page(viewport=PHONE, is_mobile=True)
    page.goto(f"{site}/holdings/ACME/")
    log_in(page)

    page.wait_for_selector(".trends")

    assert page.evaluate("document.documentElement.scrollWidth") == PHONE["width"]
