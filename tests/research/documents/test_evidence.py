from datetime import timedelta

import pytest
from django.utils import timezone

from research.documents.evidence import signal_findings
from research.documents.ingest import ingest
from research.documents.reading import read_pending
from research.documents.search import search_documents
from research.models import Document
from tests.research.documents.conftest import MORNING, hold, on, store


def facts(company, as_of=MORNING):
    read_pending(company, timezone.now())
    return signal_findings(company, as_of).facts


def test_the_top_of_the_list_holds_the_quarters_story(samples):
    apple = hold("AAPL")
    for pattern in ("sec/filings/AAPL*", "sec/8k/AAPL_EX*", "transcripts/AAPL_FY2025Q[234]*"):
        for path in samples.glob(pattern):
            ingest(path.read_bytes(), path.name, apple)

    found = facts(apple)

    top = " ".join(fact.text for fact in found[:40])
    story = (
        "$94.0 billion;iPhone revenue was $44.6;$27.4 billion;$800 million;$1.1 billion;"
        "mid- to high single digits;between 46% and 47%;€500 million;"
        "Injunction;Greater China;pull-ahead;Google;$100 billion;down 8%"
    )
    assert [words for words in story.split(";") if words not in top] == []
    everything = " ".join(fact.text for fact in found)
    assert "$102.5 billion" not in everything, "the next quarter"
    assert "We expect our June quarter" not in everything, "last quarter's guidance"
    assert {fact.origin for fact in found} == {"company:AAPL"}
    texts = dict(Document.objects.values_list("pk", "text"))
    assert all(fact.text == texts[fact.document_id][slice(*fact.span)] for fact in found)
    assert all(fact.unit and "June 28, 2025" in fact.period for fact in found if " | " in fact.text)


def test_nothing_from_after_the_as_of_time_is_offered_or_found(acme):
    store("The CFO resigned.", acme, at=on(5, 15))

    assert facts(acme, on(5, 10)) == search_documents(acme, "CFO", on(5, 10)) == ()
    assert len(facts(acme, on(5, 16))) == len(search_documents(acme, "CFO", on(5, 16))) == 1


def test_an_undated_document_counts_from_its_fetch_and_is_labelled(acme):
    store("The CFO resigned.", acme, undated=True)

    assert facts(acme) == search_documents(acme, "CFO", MORNING) == ()
    [fact] = facts(acme, timezone.now())
    assert fact.date is None
    assert fact.source.endswith("(undated)")


def test_newer_guidance_replaces_older(acme):
    store("We expect revenue of $4.0 billion.", acme, at=on(8, 1))
    store("We now expect revenue of $3.1 billion.", acme, at=on(8, 20))

    assert [fact.text for fact in facts(acme)] == ["We now expect revenue of $3.1 billion."]


def test_a_figure_said_twice_is_offered_once_and_the_latest_quarter_leads(acme):
    store("Revenue was $3.0 billion, up 40% from a year ago.", acme, at=on(4, 30), kind="transcript")
    store("Revenue was $4.0 billion, up 12% from a year ago.", acme, at=on(7, 30))
    store("Our revenue of $4 billion was up 12% year-over-year.", acme, at=on(7, 30), kind="transcript")

    assert ["12%" in fact.text for fact in facts(acme)] == [True, False]


def test_filler_and_long_superseded_results_are_left_out(acme):
    store("Revenue was $2.0 billion, up 60% from a year ago.", acme, at=on(1, 30), kind="transcript")
    signpost = "Now let me walk you through the impact of tariffs on our gross margin."
    store(
        f"Revenue was $4.0 billion, up 12% from a year ago. {signpost}", acme, at=on(7, 30), kind="transcript"
    )

    assert [fact.text for fact in facts(acme)] == ["Revenue was $4.0 billion, up 12% from a year ago."]


@pytest.mark.parametrize(("later", "earlier"), [({"form": "10-K", "kind": "filing"}, False), ({}, True)])
def test_a_late_report_continues_a_quarters_story_and_a_new_release_ends_it(acme, later, earlier):
    title = "Acme Reports Quarterly Results for the Year"
    store("Revenue was $4.0 billion, up 12% from a year ago.", acme, at=on(6, 25), title=title)
    store("Nothing of note.", acme, at=on(8, 25), title=title, **later)

    assert [fact.earlier for fact in facts(acme) if "12%" in fact.text] == [earlier]


def test_one_story_from_several_outlets_is_one_source(acme):
    headlines = [
        "Acme Robotics recalls warehouse robots over battery fires",
        "Battery fires force Acme Robotics to recall its warehouse robots",
        "Acme Robotics cuts full-year guidance",
    ]

    first, second, third = (store(headline, acme, kind="news").story for headline in headlines)

    assert first == second != third


def test_the_number_of_queries_does_not_grow(acme, django_assert_num_queries):
    for weeks in range(30):
        store(f"Revenue was ${weeks}.5 billion, up {weeks}%.", acme, at=MORNING - timedelta(weeks=weeks))
    read_pending(acme, MORNING)

    with django_assert_num_queries(6):
        assert signal_findings(acme, MORNING).facts


def test_search_finds_a_short_passage_about_this_company_only(acme):
    filler = "Our robots are painted blue. " * 40
    document = store(f"{filler}Tariffs added $80 million to costs. {filler}", acme)
    store("Tariffs hurt us too.", hold("BOLT"))

    [fact] = search_documents(acme, "What is the tariff cost?", MORNING)

    assert "Tariffs added $80 million" in fact.text
    assert fact.text == document.text[slice(*fact.span)]
    assert fact.text.count(".") <= 3


@pytest.mark.parametrize("query", ["", '"', "AND OR NOT", "words: NEAR(a b) *", "'; --", "%s \0", "é" * 9000])
def test_any_query_is_harmless(acme, query):
    store("Sales were flat.", acme)

    assert search_documents(acme, query, MORNING) == ()
