import pytest

from debate.inputs.attention import sensitivity_of, set_sensitivity
from tests.research.market.made_up import MORNING
from tests.support.commands import run_json
from tests.support.pages import parsed, words


@pytest.fixture(autouse=True)
def that_morning(clock):
    clock(MORNING)


def test_the_page_counts_each_sensitivity_and_lists_the_one_chosen(acme, owner_client):
    normal, high = (owner_client.get("/lookback/", query) for query in ({}, {"sensitivity": "high"}))

    assert words(normal, ".choices") == "Low 0.1 a month Normal 0.1 a month Yours High 0.2 a month"
    assert "Published its results. Source Aug 26: fell 10.0%, mostly on its own" in words(normal, "ul.card")
    assert "Rose 3.5%" in words(normal, "details") and "Rose 3.5%" in words(high, "ul.card")
    assert (words(normal, "main button"), words(high, "main button")) == ("", "Use high sensitivity")


def test_the_owner_chooses_a_sensitivity_there(acme, owner_client):
    form = parsed(owner_client.get("/lookback/", {"sensitivity": "low"})).css_first("main form")
    fields = {field.attributes["name"]: field.attributes["value"] for field in form.css("[name]")}

    owner_client.post(form.attributes["action"], fields)

    assert sensitivity_of(acme) == "low"


def test_a_holdings_own_sensitivity_counts_unless_the_command_names_one(acme, owner_client):
    set_sensitivity(acme, "high")

    assert "ACME (high)" in words(owner_client.get("/lookback/"))
    assert [row["level"] for row in run_json("lookback")] == ["interrupt", "interrupt"]
    assert [row["level"] for row in run_json("lookback", "--sensitivity", "low")] == ["interrupt"]


def test_with_no_holdings_it_says_so(owner_client):
    assert "No holdings yet" in words(owner_client.get("/lookback/", {"sensitivity": "nonsense"}))
