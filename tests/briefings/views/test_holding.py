from django.utils import timezone

from briefings.models import Briefing, Delivery
from research.portfolio.holdings import set_quantities
from tests.support.commands import run_json
from tests.support.holdings import hold, hold_with_results
from tests.support.pages import parsed, words
from tests.support.panel import opinion


def test_a_new_holding_says_what_to_do(owner_client):
    set_quantities({"BRK.B": None}, "hand")
    text = words(owner_client.get("/holdings/brk-b/"))
    assert "No prices are stored" in text and "finagent brief BRK.B" in text


def test_checks_that_ended_alike_are_one_entry(owner_client):
    hold()
    for _ in range(3):
        run_json("brief")
    (entry,) = parsed(owner_client.get("/holdings/ACME/")).css("#checks + ul > li")
    assert "3 checks" in entry.text() and "Nothing new" in entry.text()


def test_it_names_the_rulebook_when_that_held_a_debate_back(owner_client, panel):
    hold()
    panel.everyone(lambda asked: opinion(asked, "neutral", "weak"))
    run_json("brief", "ACME")
    why = words(owner_client.get("/holdings/ACME/"), "#checks + ul")
    assert "Stopped by the rulebook" in why and "No strong call, no veto" in why


def test_a_briefing_that_never_reached_the_phone_says_why(owner_client, panel):
    hold_with_results()
    run_json("brief")
    assert words(owner_client.get("/"), "h1") == "1 holding needs you"
    assert "Not pushed: no phone was set up." in words(owner_client.get("/holdings/ACME/"))

    times = dict.fromkeys(("due_at", "expires_at"), timezone.now())
    Delivery.objects.create(
        briefing=Briefing.objects.get(), label="iPhone", state="failed", error="Gone", **times
    )
    assert "Push to iPhone: failed. Gone" in words(owner_client.get("/holdings/ACME/"))


def test_a_signal_opens_its_passage(owner_client, briefing):
    link = parsed(owner_client.get("/holdings/ACME/")).css_first("a[href$='#passage']:has(.quote)")
    assert link.css_first(".quote").text() == f"“{words(owner_client.get(link.attributes['href']), 'mark')}”"
