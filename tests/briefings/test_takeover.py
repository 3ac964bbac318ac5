"""A takeover from its announcement to its end, through the reader, both gates, the phone and the pages."""

import pytest

from briefings.models import Briefing
from tests.support.commands import run_json
from tests.support.deals import AGREED, ENDED, PLAINLY, VOTE, announce, reader, term
from tests.support.pages import parsed, words
from tests.support.panel import claim, items_in, opinion, refusing
from tests.support.weeks import START, hold_through, tick


def neutral(asked):
    quote = next(
        item_id for item_id, text in items_in(asked).items() if text in (AGREED, ENDED) or "offer" in text
    )
    return opinion(asked, "neutral", "weak", claims=[claim(items_in(asked)[quote], quote)])


@pytest.fixture
def bid(panel, clock):
    """Agreed on the evening of March 2, at $250 against $200. The owner holds 10 shares."""

    def announced(summary=PLAINLY, **moves):
        clock(START)
        panel.roles["reader"] = reader(summary)
        panel.everyone(neutral)
        later = {f"2026-03-{day[1:]}": pct for day, pct in moves.items()}
        company = hold_through("2026-03-13", moves={"2026-03-03": 22.5, **later})
        announce(company, "2026-03-02T17:00", AGREED, VOTE)
        tick(clock, "2026-03-04T07:00")
        return company

    return announced


def test_the_price_leads_the_push_the_page_and_the_note(bid, panel, ntfy, owner_client):
    bid()
    briefing, push = Briefing.objects.get(), ntfy.pushes[0]
    lead, proceeds, premium, spread, fall, *_, last, _link = push.body.splitlines()
    assert (push.title, lead) == ("ACME: under offer", PLAINLY) and last.startswith(
        "The call: no clear call."
    )
    assert proceeds == "For your 10 shares you would get $2,500 in cash." and "25.0% above" in premium
    assert "$5.00 a share, or 2.0%" in spread and "falls 18.4%, or $450" in fall
    assert "$250.00 a share in cash" in run_json("morning")["text"]
    assert (
        briefing.debate.company.events.get(key__in=briefing.debate.event_keys, kind="takeover").told_by
        == "push"
    )

    assert f"C1: {PLAINLY}" in panel.asked["judge"][0].text
    assert all("Will this deal close" in panel.asked[name][0].text for name in ("bull", "risk"))
    page = owner_client.get(briefing.get_absolute_url())
    assert words(page, "h1") == PLAINLY
    assert [node.text() for node in parsed(page).css(".terms dd")] == [
        "Norvane Holdings",
        "$250.00",
        "May 12, 2026",
    ]
    source = owner_client.get(parsed(page).css(".terms a")[1].attributes["href"])
    assert "$250.00 per share" in words(source, "mark")
    assert words(page, "h2").index("What to watch") < words(page, "h2").index("The call")
    assert run_json("replay", briefing.debate_id)["identical"]


@pytest.mark.parametrize(
    ("summary", "reaches_the_judge"),
    [
        ("Norvane Holdings will buy Acme Works for $275.00 a share.", False),
        ("Acme Works is buying Norvane Holdings for $250.00 a share.", True),
    ],
)
def test_a_false_sentence_gives_way_to_codes(bid, panel, ntfy, summary, reaches_the_judge):
    panel.roles["judge"] = refusing("is buying")
    bid(summary)
    assert (summary in panel.asked["judge"][0].text) == reaches_the_judge
    lead = ntfy.pushes[0].body.splitlines()[0]
    assert "by Norvane Holdings for $250.00 a share in cash" in lead
    assert not any(summary in push.body for push in ntfy.pushes)
    assert run_json("replay", Briefing.objects.get().debate_id)["identical"]


def test_the_readers_sentence_stays_off_the_phone_if_the_judge_fails(bid, panel, ntfy, clock, owner_client):
    panel.roles["judge"] = "No scores."
    bid()
    tick(clock, "2026-03-04T09:00")
    assert "$250.00" in ntfy.pushes[-1].body and not any(PLAINLY in push.body for push in ntfy.pushes)
    assert PLAINLY not in run_json("morning")["text"] + owner_client.get("/").text
    assert "the judge has not passed" in owner_client.get(Briefing.objects.get().get_absolute_url()).text


def test_today_follows_the_offer_and_a_widening_spread_and_its_end_interrupt(bid, clock, ntfy, owner_client):
    company = bid(d05=-1.5, d06=-1.5, d09=-1.5)
    owner_client.get(Briefing.objects.get().get_absolute_url())
    tick(clock, "2026-03-09T07:00")
    today = owner_client.get("/")
    assert words(today, "h1") == "Nothing needs you"
    assert "$237.70 on Mar 6, the spread left to gain is $12.30 a share, or 5.2%" in words(today, ".offer")
    assert "Next: meeting or vote, May 12." in words(today, ".offer")

    tick(clock, "2026-03-10T07:00")
    widened = Briefing.objects.latest("pk").text
    assert "That is 6.3% below the offer of $250.00" in widened.splitlines()[0]
    assert "ACME is under offer. A sale is agreed with Norvane Holdings" in widened

    announce(company, "2026-03-10T17:00", ENDED)
    tick(clock, "2026-03-11T07:00")
    ended = Briefing.objects.latest("pk")
    assert Briefing.objects.count() == 3 and ended.outcome == "briefed" and not ended.composition().call_last
    assert "Before the bid, ACME closed at $200.00 on Mar 2. That is 14.6% below" in ended.text
    assert not parsed(owner_client.get("/")).css(".offer")


def test_the_press_is_credited_and_puts_no_holding_under_offer(panel, clock, ntfy, owner_client):
    clock(START)
    panel.roles["reader"] = reader(f"{PLAINLY} See deals.example/now")
    panel.everyone(neutral)
    company = hold_through("2026-03-04")
    announce(company, "2026-03-02T17:00", AGREED, kind="news", url="https://wire.example/1")
    tick(clock, "2026-03-03T07:00")
    lead = ntfy.pushes[0].body.splitlines()[0]
    assert lead.startswith(PLAINLY) and "(from wire.example" in lead and "deals." not in lead
    assert "you would get" not in Briefing.objects.get().text
    assert not parsed(owner_client.get("/")).css(".offer")


def test_the_buyers_prices_are_fetched_for_an_offer_in_shares(panel, clock, yahoo_server, owner_client):
    clock("2026-03-04T07:00")
    said = (
        "Acme Works Inc. has agreed to be acquired by Norvane (NYSE: NORV) for 2.5 Norvane shares per share."
    )
    terms = [term("ratio", "2.5", said), term("ticker", "NORV", said)]
    event = {"ticker": "ACME", "kind": "takeover", "stage": "agreed", "quote": said, "terms": terms}
    panel.roles["reader"] = {"signals": [], "events": [event]}
    yahoo_server.serve_prices("NORV", [100.0] * 30 + [96.0], "2026-03-03")
    announce(hold_through("2026-03-03", moves={"2026-03-03": 17.5}), "2026-03-02T17:00", said)
    run_json("brief")
    offer = words(owner_client.get("/"), ".offer")
    assert "25 shares of NORV" in offer and "worth $240.00 a share" in offer and "or 2.1%" in offer
    assert not Briefing.objects.get().composition().call_last


def test_a_call_that_was_cut_from_the_push_was_not_told(bid, ntfy, monkeypatch):
    monkeypatch.setattr("briefings.push.fits", lambda recipient, message: len(message.body) < 300)
    bid()
    assert ntfy.pushes[0].body.startswith(PLAINLY) and Briefing.objects.get().told_at is None
