"""A doubted claim stands, and is told only if the judge upholds it."""

import pytest

from briefings.models import Briefing
from briefings.notifications.push_text import push_text
from tests.briefings.test_rulings import SOUND, claiming
from tests.support.commands import run_json
from tests.support.holdings import hold_with_results
from tests.support.model_server import Answer
from tests.support.pages import words
from tests.support.panel import in_turn, refusing, scores

DOUBTED = "Tariffs and a lawsuit added $9 million of costs."
DOUBT = 'nothing in the cited evidence says "lawsuit"'


@pytest.fixture(autouse=True)
def one_doubted_claim(panel):
    hold_with_results()
    panel.everyone(claiming(SOUND, "Gross margin improved", "bullish", "It can name its price."))
    panel.roles["bear"] = claiming(DOUBTED, "Tariffs", "bearish", "Such costs tend to return.")


def pushed():
    return push_text("ACME", "", Briefing.objects.get().composition())[1]


def page_of(client):
    return client.get(Briefing.objects.get().get_absolute_url())


def test_the_judge_is_given_the_doubt_and_may_uphold_the_claim(panel, owner_client):
    panel.roles["judge"] = refusing()
    [result] = run_json("brief")
    [bear] = [opinion for opinion in result["opinions"] if opinion["persona"] == "bear"]
    assert (bear["stance"], bear["claims"][0]["doubt"], bear["struck"]) == ("bearish", DOUBT, [])
    [asked] = panel.asked["judge"]
    [labelled] = [line for line in asked.text.splitlines() if "Doubt:" in line and line.startswith("C")]
    assert DOUBTED in labelled and labelled.endswith(f"Doubt: {DOUBT}.")
    assert result["outcome"] == "briefed" and DOUBTED in pushed()
    assert DOUBT not in pushed() + result["text"] + words(page_of(owner_client), ".case")
    assert run_json("replay")["identical"]


@pytest.mark.parametrize("judge", [refusing("lawsuit"), scores(0.95)], ids=["refused", "passed over"])
def test_a_doubted_claim_that_is_not_upheld_is_not_pushed(panel, judge):
    panel.roles["judge"] = judge
    [result] = run_json("brief")
    assert (result["outcome"], [line["text"] for line in result["removed"]]) == ("briefed", [DOUBTED])
    assert "lawsuit" not in pushed() + result["text"] and SOUND in pushed()
    assert run_json("replay")["identical"]


def test_reruns_that_pass_over_a_doubt_outvote_a_first_run_that_upheld_it(panel):
    panel.roles["judge"] = in_turn(refusing(score=0.75), scores(0.9))
    assert run_json("brief")[0]["outcome"] == "briefed"
    assert "lawsuit" not in pushed()


def test_while_the_judge_cannot_be_heard_the_page_shows_the_doubt(panel, owner_client):
    panel.roles["judge"] = Answer(text="No.")
    assert run_json("brief")[0]["outcome"] == "unjudged"
    assert f"Doubted by the claim check: {DOUBT}." in words(page_of(owner_client), ".case")


def test_where_the_rulebook_stops_a_briefing_the_sources_words_take_the_claims_place(panel, owner_client):
    for persona in ("bull", "market", "risk"):
        panel.roles[persona] = claiming("Gross margin was 99%.", "Gross margin improved", "bullish", "")
    [result] = run_json("brief")
    assert panel.calls("judge") == 0
    assert "lawsuit" not in result["text"] + words(page_of(owner_client), ".case")
    assert "“Tariffs" in result["text"] and "in place of a doubted claim" in result["text"]
    assert DOUBT in words(page_of(owner_client), "#bear")
    assert run_json("replay")["identical"]
