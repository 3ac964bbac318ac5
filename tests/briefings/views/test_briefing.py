from datetime import timedelta

from django.utils import timezone

from audit.models import Event
from briefings.models import Briefing, Feedback
from research.models import Document
from tests.support.commands import run_json
from tests.support.holdings import calm_closes, hold_with_results, store_closes
from tests.support.pages import parsed, words
from tests.support.panel import claim, items_in, opinion, scores


def test_every_citation_opens_its_own_words(owner_client, briefing):
    items = briefing.debate.evidence().values()
    links = parsed(owner_client.get(briefing.get_absolute_url())).css("#evidence .citation")
    assert {(bool(item.fact.document_id), bool(item.fact.span)) for item in items} >= {
        (True, True),
        (False, False),
    }
    for item, link in zip(items, links, strict=True):
        source = owner_client.get(link.attributes["href"])
        if item.fact.span:
            quoted = Document.objects.get(pk=item.fact.document_id).text[slice(*item.fact.span)]
            assert words(source, "mark") == quoted
        elif not item.fact.document_id:
            assert words(source, "blockquote") == item.fact.text
            assert item.fact.source in words(source, "dl")
        assert parsed(source).css_first(".backbar a").attributes["href"] == briefing.get_absolute_url()


def test_a_section_of_any_name_is_shown(owner_client, briefing):
    line = {"text": "Something else.", "evidence": ["E1", "E999"], "persona": ""}
    briefing.content["sections"].append({"name": "later", "title": "A later idea", "lines": [line]})
    briefing.save()
    response = owner_client.get(briefing.get_absolute_url())
    assert "A later idea Something else." in words(response)
    assert len(parsed(response).css(".case-later .citation")) == 1


def test_rules_only_is_said_before_the_evidence(owner_client, briefing):
    response = owner_client.get(briefing.get_absolute_url())
    assert words(response, ".notice") == "Not judged. Rules only, no model: neither judged nor pushed."
    assert len(parsed(response).css(".votes li")) == 5


def test_struck_claims_abstentions_and_the_judges_refusal_are_shown_as_such(owner_client, panel):
    def half_invented(asked):
        item_id, text = next(iter(items_in(asked).items()))
        return opinion(asked, claims=[claim(text, item_id), claim("Support is at $181.30.", item_id)])

    hold_with_results()
    panel.roles.update(bull=half_invented, market="No.", judge=scores(0.3, "It omits the tariffs."))
    run_json("brief")
    assert words(owner_client.get("/"), "h1") == "1 holding needs you"
    response = owner_client.get(Briefing.objects.get().get_absolute_url())

    assert words(response, "main > .notice").startswith("Held back. The judge scored it 0.30")
    assert words(response, "s") == "Support is at $181.30."
    assert "181.30" not in words(response, ".case")
    assert words(response, ".votes .abstained") == "Market no vote abstained"
    assert "(the model’s words, unchecked): The next report." in words(response, "#bull")
    assert "The judge’s words, unchecked: It omits the tariffs." in words(response)
    assert "Stopped by the judge" in words(owner_client.get("/holdings/ACME/"), "#events + ul")


def test_a_run_for_a_past_date_is_labelled_and_charts_nothing_later(owner_client):
    then = timezone.now() - timedelta(days=30)
    company = hold_with_results(at=then)
    run_json("brief", "--as-of", then.isoformat())
    store_closes(company, calm_closes(777.0, days=8))
    text = words(owner_client.get(Briefing.objects.get().get_absolute_url()))
    assert "A run for another date" in text
    assert "$200.00" in text and "777" not in text


def test_the_chart_marks_the_results(owner_client, briefing):
    link = parsed(owner_client.get(briefing.get_absolute_url())).css(".chart li a")[-1]
    assert "reports third quarter results" in words(owner_client.get(link.attributes["href"]))


def test_feedback_can_be_changed_and_each_word_is_logged(owner_client, briefing):
    url = f"/briefings/{briefing.pk}/feedback/"
    owner_client.post(url, {"rating": "useful"})
    response = owner_client.post(url, {"rating": "noise"}, follow=True)
    assert words(response, "button[aria-pressed=true]") == "Noise"
    assert owner_client.post(url, {"rating": "superb"}).status_code == 400
    assert Feedback.objects.get().rating == "noise"
    logged = Event.objects.filter(kind="feedback").order_by("id")
    assert [event.payload["rating"] for event in logged] == ["useful", "noise"]


def test_what_is_not_there_is_a_404(owner_client, briefing):
    fact = f"/briefings/{briefing.pk}/evidence/E999/"
    for url in (
        fact,
        "/briefings/99/",
        f"/documents/{10**30}/",
        "/holdings/NONE/",
        "/holdings/not a ticker/",
    ):
        assert owner_client.get(url).status_code == 404
