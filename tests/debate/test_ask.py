from decimal import Decimal

import pytest

from audit.base import locks
from audit.base.errors import UserError
from audit.models import Event
from briefings.models import Delivery
from debate.models import Question
from finagent.jobs.questions import answer_waiting
from tests.support.commands import run_json
from tests.support.holdings import hold, publish
from tests.support.model_server import Answer
from tests.support.pages import parsed, words
from tests.support.panel import items_in

CALL = """\
We repurchased $210 million of stock in the quarter.
Our Ohio plant was closed for nine days because of a flood.
The board named a new chief financial officer, who starts in June.
Sales of sensors to carmakers rose 12% from a year earlier."""


@pytest.fixture(autouse=True)
def company(clock):
    clock("2026-03-10T12:00")
    company = hold()
    publish(company, CALL, kind="transcript")
    return company


def citing(words, text):
    def answer(asked):
        item_id = next(item_id for item_id, item in items_in(asked).items() if words in item)
        return {
            "claims": [{"text": each, "evidence": [item_id]} for each in text.split("|")],
            "complete": True,
        }

    return answer


@pytest.mark.parametrize(
    ("question", "quote"),
    [
        ("Any buybacks?", "$210 million"),
        ("Why did the factory shut?", "flood"),
        ("Who is the new CFO?", "June"),
    ],
)
def test_with_no_model_everyday_words_find_the_passage(question, quote):
    result = run_json("ask", "acme", question)
    assert quote in result["passages"][0]["quote"] and result["passages"][0]["document"]
    assert (result["claims"], result["cost_usd"]) == ([], 0)


def test_it_says_when_the_documents_do_not_answer():
    result = run_json("ask", "ACME", "What about asteroid mining?")
    assert "do not answer" in result["answer"] and result["passages"] == []


@pytest.mark.parametrize("question", ["", " ?", "why " * 300])
def test_an_empty_or_endless_question_is_refused(question):
    with pytest.raises(UserError, match="The question"):
        run_json("ask", "ACME", question)


def test_a_doubted_claim_is_shown_in_its_sources_words(model_server, owner_client):
    model_server.script = citing("repurchased", "After a lawsuit, it repurchased $210 million of stock.")
    result = run_json("ask", "ACME", "How big was the buyback?")
    [shown], [passage] = result["claims"], result["passages"]
    assert shown["text"] == f"“{passage['quote']}”"
    assert (result["struck"], result["doubted"]) == (0, 1)
    page = words(owner_client.get("/questions/1/"))
    assert "the source's own are shown" in page and "lawsuit" not in page + str(result)


def test_a_struck_claim_is_never_shown_and_nothing_is_pushed(model_server, ntfy, owner_client):
    model_server.script = citing(
        "repurchased", "It repurchased $210 million of stock.|It repurchased $999 million."
    )
    result = run_json("ask", "ACME", "How big was the buyback?")
    assert result["answer"].startswith("It repurchased $210 million of stock. Part of the answer failed")
    assert "999" not in str(result["answer"]) + str(result["claims"]) + words(
        owner_client.get("/questions/1/")
    )
    assert 0 < result["cost_usd"] < 0.02 and not Delivery.objects.exists()
    assert "$999" in str(Event.objects.get(kind="answer").payload)
    link = parsed(owner_client.get("/questions/1/")).css_first("details a").attributes["href"]
    assert "$210 million" in words(owner_client.get(link), "mark")


def test_the_model_may_search_once_and_cite_what_it_finds(model_server):
    turns = iter(
        [
            lambda _: Answer(tool_calls=[("drill_in", {"query": "Ohio flood"})]),
            citing("flood", "A flood closed the Ohio plant for nine days."),
        ]
    )
    model_server.script = lambda asked: next(turns)(asked)
    result = run_json("ask", "ACME", "Any bad weather?")
    assert result["answer"] == "A flood closed the Ohio plant for nine days."
    assert Event.objects.get(kind="question.lookup").payload["query"] == "Ohio flood"


def test_a_local_model_that_answers_in_prose_is_asked_again_under_the_schema(openai_server, settings):
    settings.FINAGENT_LOCAL_MODELS = ["smol"]
    openai_server.script = lambda asked: (
        {"claims": [], "complete": False} if asked.schema else "I cannot say."
    )
    assert run_json("ask", "ACME", "How were sales?")["model"] == "smol"
    assert [asked.may_call_tools for asked in openai_server.asked] == [True, False]


def test_a_follow_up_knows_the_question_before(model_server):
    model_server.script = citing("Ohio", "The Ohio plant was closed for nine days.")
    run_json("ask", "ACME", "What happened at the Ohio plant?")
    result = run_json("ask", "ACME", "For how long?", "--follow-up")
    assert "Earlier question: What happened at the Ohio plant?" in model_server.asked[-1].text
    assert "nine days" in Question.objects.last().items[0]["text"] and result["claims"]


@pytest.mark.parametrize(
    ("at", "asks"), [("2026-03-11T03:00", 0), ("2026-03-11T07:00", 0), ("2026-03-11T12:00", 1)]
)
def test_the_mornings_share_is_left_alone(model_server, settings, clock, at, asks):
    clock(at)
    settings.FINAGENT_MORNING_SHARE = Decimal(1)
    model_server.script = citing("repurchased", "It repurchased $210 million of stock.")
    result = run_json("ask", "ACME", "Any buybacks?")
    assert len(model_server.asked) == asks and "$210 million" in result["passages"][0]["quote"]


@pytest.mark.parametrize("reply", [Answer(status=500), "no JSON here"])
def test_a_failed_model_leaves_the_passages(model_server, reply):
    model_server.script = lambda asked: reply
    result = run_json("ask", "ACME", "Any buybacks?")
    assert "These passages come closest" in result["answer"] and result["passages"]


def test_the_page_leaves_the_model_to_the_worker(model_server, owner_client, monkeypatch):
    woken = []
    monkeypatch.setattr("finagent.broker.send_if_running", lambda *message: woken.append(message))
    model_server.script = citing("repurchased", "It repurchased $210 million of stock.")
    with locks.attempt("models"):
        for _ in range(2):  # A double click.
            waiting = owner_client.post("/holdings/ACME/ask/", {"question": "Any buybacks?"}, follow=True)
    assert "A model is reading" in words(waiting) and "$210 million" in words(waiting)
    assert (model_server.asked, woken[0], Question.objects.count()) == ([], ("models", "service.answer"), 1)
    answer_waiting()
    page = owner_client.get("/questions/1/")
    assert "It repurchased $210 million of stock. Checked against 1 source" in words(page)
    assert parsed(page).css_first("[name=follows]").attributes["value"] == "1"


def test_with_the_worker_down_the_page_shows_passages_at_once(model_server, owner_client):
    page = owner_client.post("/holdings/ACME/ask/", {"question": "Any buybacks?"}, follow=True)
    assert "worker is not running" in words(page) and "$210 million" in words(page)
    assert model_server.asked == []
