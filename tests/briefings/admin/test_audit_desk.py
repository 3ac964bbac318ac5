from datetime import timedelta

import pytest
from django.contrib.auth.models import Group, User
from django.db import connection
from django.test.utils import CaptureQueriesContext
from django.utils import timezone
from selectolax.lexbor import LexborHTMLParser

from audit.models import Event
from briefings.models import Delivery, Note
from debate.decisions.rulebook import EXPLANATIONS
from debate.models import Debate
from tests.support.admin_rows import make_row
from tests.support.commands import run_json
from tests.support.holdings import hold, hold_with_results
from tests.support.model_server import Answer
from tests.support.panel import claim, in_turn, items_in, opinion, scores

LIST = "/admin/debate/debate/"
MARKUP = "<img src=x onerror=alert(1)>"


@pytest.fixture
def reviewer(client):
    user = User.objects.create_user("reviewer", is_staff=True)
    user.groups.add(Group.objects.get(name="Reviewers"))
    client.force_login(user)
    return client


def story(browser, debate):
    response = browser.get(f"{LIST}{debate.pk}/change/")
    assert response.status_code == 200
    return LexborHTMLParser(response.text)


def words(page, selector):
    return " ".join(page.css_first(selector).text().split())


def one_true_and_one_false(asked):
    item_id, text = next(iter(items_in(asked).items()))
    return opinion(asked, claims=[claim(text, item_id), claim(f"Revenue rose 93% {MARKUP}", item_id)])


def test_one_page_tells_the_whole_story(reviewer, panel):
    hold_with_results()
    tools = (("drill_in", {"query": "tariffs"}), ("place_order", {"ticker": "ACME"}))
    panel.roles["bull"] = in_turn(Answer(tool_calls=tools), one_true_and_one_false)
    panel.roles["market"] = Answer(status=400)
    panel.roles["judge"] = in_turn(scores(0.72, "The bear's case is thin."), scores(0.9))
    [result] = run_json("brief", "ACME")
    debate = Debate.objects.get()
    now = timezone.now()
    Delivery.objects.create(
        briefing=debate.briefing, label="Phone", error="HTTP 503", due_at=now, expires_at=now
    )

    with CaptureQueriesContext(connection) as queries:
        page = story(reviewer, debate)

    assert len(queries) < 25
    assert result["reason"] in words(page, ".answer")
    assert debate.trigger in words(page, "#trigger")
    assert all(item["text"] in words(page, f"#{item['id']}") for item in result["evidence"])
    assert page.css_first("#pool pre").text().strip() == debate.pool.text.strip()
    assert words(page, "#bull del") == f"Revenue rose 93% {MARKUP}"
    assert not page.css(".story img")
    for told in ("Struck:", "Tool call: “tariffs”", "Tool refused: place_order", "Your brief: ", "Call 2"):
        assert told in words(page, "#bull")
    assert '"stance": "bullish"' in page.css("#bull pre.reply")[-1].text()
    assert "abstained" in words(page, "#market")
    assert all(EXPLANATIONS[rule] in words(page, "#rulebook").lower() for rule in result["rules"])
    assert len(page.css("#judge tbody tr")) == len(page.css("#judge details")) == 4
    assert "0.72 0.95 0.95 The bear's case is thin." in words(page, "#judge")
    assert sum(float(cell.text()) for cell in page.css("#cost td:last-child")) == pytest.approx(
        result["cost_usd"], abs=0.001
    )
    assert "pending Phone 0 attempts HTTP 503" in words(page, "#delivery")
    assert len(page.css("#log tr")) == Event.objects.filter(debate_id=debate.pk).count()


def test_a_debate_that_is_still_open_is_listed_and_shown(reviewer):
    debate = make_row(Debate)

    assert "Not concluded" in words(story(reviewer, debate), ".answer")
    assert words(LexborHTMLParser(reviewer.get(LIST).text), ".field-outcome") == "open"


def test_debates_are_found_by_ticker_date_and_outcome(reviewer):
    last_month = timezone.now() - timedelta(days=30)
    hold_with_results()
    hold("BOLT", "Bolt Works", at=last_month)
    run_json("brief", "ACME")
    run_json("brief", "BOLT", "--as-of", last_month.isoformat())

    def found(**query):
        return [debate.company.ticker for debate in reviewer.get(LIST, query).context["cl"].result_list]

    assert found() == ["ACME", "BOLT"]
    assert found(q="bolt") == found(briefing__outcome__exact="quiet") == ["BOLT"]
    assert found(as_of__gte=timezone.now() - timedelta(days=7)) == ["ACME"]


def test_a_reviewer_adds_a_note_which_is_logged(reviewer):
    debate = make_row(Debate)

    reviewer.post(f"{LIST}{debate.pk}/change/", {"text": f"The bear is right. {MARKUP}"})

    assert f"The bear is right. {MARKUP}" in words(story(reviewer, debate), "#notes .card")
    event = Event.objects.get(kind="note", debate_id=debate.pk)
    assert event.payload == {"author": "reviewer", "text": f"The bear is right. {MARKUP}"}


@pytest.mark.parametrize("text", [" ", "long " * 2000], ids=["blank", "too long"])
def test_a_note_that_is_refused_says_why_and_keeps_its_text(reviewer, text):
    page = LexborHTMLParser(reviewer.post(f"{LIST}{make_row(Debate).pk}/change/", {"text": text}).text)

    assert page.css("#notes .errorlist")
    assert words(page, "#notes textarea") == text.strip()
    assert not Note.objects.exists()


def test_staff_without_view_rights_neither_read_nor_write(client):
    url = f"{LIST}{make_row(Debate).pk}/change/"
    client.force_login(User.objects.create_user("clerk", is_staff=True))

    assert client.get(url).status_code == client.post(url, {"text": "A note."}).status_code == 403
    assert not Note.objects.exists()


def test_a_reviewer_cannot_see_feeds_or_pause_the_agent(reviewer):
    assert reviewer.get("/admin/research/feed/").status_code == 403
    assert reviewer.post("/admin/audit/pause/add/", {"reason": "none"}).status_code == 403
    assert reviewer.get(f"{LIST}nonsense/change/").status_code == 404
