"""Events with kinds and terms, from a document to the owner's line."""

from datetime import timedelta
from decimal import Decimal

import pytest
from django.utils import timezone

from debate.inputs.event_search import waiting_events
from research.documents.stated_events import events_as_of
from research.market import snapshots
from research.market.types import Quote
from research.models import Holding, Reading, Signal, StatedEvent
from research.parsed import Arrival
from tests.debate.test_authority import events, release
from tests.support.commands import run_json, run_text
from tests.support.holdings import RESULTS, hold, publish

SIGNED = "On March 2, the Company entered into an Agreement and Plan of Merger with Bolt Holdings."
PRICE = "Each share of the Company's common stock will be converted into the right to receive $56.00 in cash."
FIRED = "On March 2, the Board terminated Officer A, the Company's Chief Executive Officer."
CAUSE = "The termination was for cause, after a review of his conduct."


@pytest.fixture
def acme():
    return hold()


def ago(**time):
    return timezone.now() - timedelta(**time)


def file(company, item, *paragraphs, form="8-K", at=None):
    text = "\n".join([f"Item {item} Its Title.", *paragraphs] if item else paragraphs)
    items = (item,) if item else ()
    return publish(company, text, at or ago(hours=2), "filing", form=form, items=items, arrival=Arrival.SEC)


def proposal(kind, quote, *, stage="agreed", new=True, **terms):
    """A term is its value and its quote."""
    rows = [{"name": name, "value": value, "quote": words} for name, (value, words) in terms.items()]
    return {"ticker": "ACME", "kind": kind, "stage": stage, "new": new, "quote": quote, "terms": rows}


def answer(server, *proposals):
    server.script = lambda asked: {
        "signals": [],
        "events": [p for p in proposals if p["quote"] in asked.text],
    }


def told(company):
    """Each event's kind and level, the oldest first."""
    return [(each["kind"], each["set_aside"] or each["level"]) for each in reversed(events(company))]


def test_with_rules_a_takeover_interrupts_and_its_price_is_quoted(acme):
    file(acme, "1.01", SIGNED, "The boards of both firms have approved it.", PRICE)

    [event] = events(acme)

    assert (event["kind"], event["level"], event["terms"]) == ("takeover", "interrupt", [])
    assert event["text"] == f"Acme Sensors Inc.: “{SIGNED}” “{PRICE}”"
    assert "$56.00" in run_text("morning")


def test_with_a_model_a_takeover_is_stated_with_its_verified_terms(acme, model_server):
    file(acme, "1.01", SIGNED, PRICE)
    terms = {"party": ("Bolt Holdings", SIGNED), "cash": ("$56.00", PRICE), "amount": ("$3 billion", PRICE)}
    answer(model_server, proposal("takeover", SIGNED, **terms))

    [event] = events(acme)

    assert (
        event["text"] == "Acme Sensors Inc. agreed to be bought by Bolt Holdings for $56.00 a share in cash."
    )
    assert [(term["name"], term["value"], term["quote"]) for term in event["terms"]] == [
        ("party", "Bolt Holdings", SIGNED),
        ("cash", 56, PRICE),
    ]
    assert sum(SIGNED in asked.text for asked in model_server.asked) == 1
    assert [each.is_stated for each in events_as_of(acme, timezone.now())] == [True]
    assert events_as_of(acme, ago(hours=3)) == []


def test_a_model_that_gives_no_event_leaves_the_rules_one_standing(acme, model_server):
    file(acme, "1.01", SIGNED, PRICE)
    answer(model_server)
    assert told(acme) == [("takeover", "interrupt")]


def test_with_rules_a_firing_is_told_with_the_role_and_the_reason(acme):
    file(acme, "5.02", "The Board elected Director B and Director C to its audit committee.", FIRED, CAUSE)

    [event] = events(acme)

    assert (event["kind"], event["level"]) == ("departure", "interrupt")
    assert event["text"] == f"Acme Sensors Inc.: “{FIRED}” “{CAUSE}”"


def test_with_a_model_a_firing_is_told_with_the_role_and_the_reason(acme, model_server):
    file(acme, "5.02", FIRED, CAUSE)
    terms = {"person": ("Officer A", FIRED), "role": ("Chief Executive Officer", FIRED)}
    answer(model_server, proposal("departure", FIRED, stage="done", reason=("for cause", CAUSE), **terms))

    [event] = events(acme)

    assert event["level"] == "interrupt"
    assert all(words in event["text"] for words in ("Chief Executive Officer", "Officer A", "“for cause”"))


def test_a_move_between_exchanges_in_its_own_words_is_no_red_flag(acme):
    words = "The Company has decided that its stock will leave Nasdaq and be listed on the NYSE from June."
    file(acme, "3.01", words, "Trading on Nasdaq will be suspended after the close on the day before.")

    [event] = events(acme)

    assert (event["kind"], event["level"]) == ("filing", "mention") and words in event["text"]


def test_a_successors_filing_is_no_delisting(acme):
    file(acme, "3.01", "The Company asked Nasdaq to remove its predecessor's shares.", form="8-K12B")
    assert told(acme) == [("filing", "interrupt")]


def test_a_merger_proxys_history_does_not_interrupt(acme):
    history = "On February 3, the Company's chief financial officer resigned, and Bolt raised its offer."
    file(acme, "", "SCHEDULE 14A", PRICE, "Background of the Merger", history, form="DEFM14A")

    [event] = events(acme)

    assert event["level"] == "mention" and "$56.00" in event["text"]


@pytest.mark.parametrize(
    ("words", "level"),
    [
        ("Purchaser has increased the offer price from $45.00 to $50.00 per share in cash.", "interrupt"),
        ("Purchaser terminated the offer on Monday, and no shares were bought.", "interrupt"),
        ("If Purchaser increases the price, it will pay more than $45.00 per share in cash.", "mention"),
    ],
)
def test_an_amended_tender_offer_interrupts_if_its_price_changes_or_it_ends(acme, words, level):
    offer = "Purchaser offers to buy all of the shares for $45.00 per share in cash."
    file(acme, "", offer, form="SC TO-T", at=ago(days=2))
    file(acme, "", "This amends the statement that was filed before.", words, form="SC TO-T/A")

    assert told(acme) == [("tender_offer", "interrupt"), ("tender_offer", level)]


def test_the_press_must_be_marked_too_for_a_lesser_kind(acme, model_server):
    words = "Acme Sensors settled a suit with a former supplier."
    publish(acme, words, ago(hours=1), "news", arrival=Arrival.NEWS)
    answer(model_server, proposal("legal", words, stage="done"))

    assert told(acme) == [] and StatedEvent.objects.get().kind == "legal"


@pytest.mark.parametrize(("market_value", "level"), [("2e9", "interrupt"), ("2e11", "mention")])
def test_size_against_market_value_sets_the_level(acme, market_value, level):
    quote = Quote(ago(days=1), acme.name, "USD", False, Decimal(200), Decimal(market_value))
    snapshots.save(acme, quote, quote.as_of)
    publish(
        acme, release("Acme Sensors to Acquire Bolt for $400 Million", "a deal."), ago(hours=1), "release"
    )

    assert told(acme) == [("acquisition", level)]
    assert len(waiting_events(acme, timezone.now(), historical=False)) == (level == "interrupt")


@pytest.mark.parametrize(
    ("party", "price", "stage", "level"),
    [
        ("Bolt Holdings", "$56.00", "agreed", "mention"),
        ("Bolt Holdings", "$61.00", "agreed", "interrupt"),
        ("Crane Partners", "$56.00", "agreed", "interrupt"),
        ("Bolt Holdings", "$56.00", "ended", "interrupt"),
    ],
)
def test_two_reports_of_one_kind_party_and_stage_are_one_story(
    acme, model_server, party, price, stage, level
):
    later = f"The merger agreement with {party} at {price} a share was {stage}."
    file(acme, "1.01", SIGNED, PRICE, at=ago(days=2))
    file(acme, "8.01", later)
    answer(
        model_server,
        proposal("takeover", SIGNED, party=("Bolt Holdings", SIGNED), cash=("$56.00", PRICE)),
        proposal("takeover", later, stage=stage, party=(party, later), cash=(price, later)),
    )
    assert told(acme) == [("takeover", "interrupt"), ("takeover", level)]


def test_an_offering_interrupts_once_from_its_launch_to_its_prospectus(acme):
    publish(
        acme, release("Acme Sensors Announces Proposed Public Offering", "a plan."), ago(days=2), "release"
    )
    cover = "We are offering 4,000,000 shares of our common stock under this prospectus supplement."
    file(acme, "", "PROSPECTUS SUPPLEMENT", cover, form="424B5")

    assert told(acme) == [("offering", "interrupt"), ("offering", "mention")]


def test_the_press_is_quoted_and_credited_and_never_silences_the_filing(acme, model_server):
    rumour = (
        "Acme Sensors agreed to be acquired by Bolt Holdings for $56.00 a share, says www.tips.example/acme."
    )
    publish(acme, rumour, ago(days=1), "news", arrival=Arrival.FEED, sender="tips.example")
    file(acme, "1.01", SIGNED, PRICE)
    answer(
        model_server,
        proposal("takeover", rumour, party=("Bolt Holdings", rumour), cash=("$56.00", rumour)),
        proposal("takeover", SIGNED, party=("Bolt Holdings", SIGNED), cash=("$56.00", PRICE)),
    )

    assert told(acme) == [("takeover", "interrupt"), ("takeover", "interrupt")]
    press = run_json("events", "ACME")[-1]
    assert press["text"].endswith("says [address removed].” (tips.example)")
    assert "www." not in str(press)
    assert [event.is_own for event in events_as_of(acme, timezone.now())] == [False, True]


def test_a_document_that_older_rules_read_gains_its_events_once(acme):
    file(acme, "1.01", SIGNED, PRICE)
    events(acme)
    StatedEvent.objects.all().delete()
    Reading.objects.update(events_version=0)

    events(acme)
    events(acme)

    assert [row.kind for row in StatedEvent.objects.all()] == ["takeover"]


def test_what_newer_rules_find_in_a_document_that_was_looked_at_does_not_interrupt(acme, monkeypatch):
    file(acme, "5.02", FIRED, CAUSE)
    with monkeypatch.context() as older:
        older.setattr("research.documents.reading.events_by_rules", lambda subject: [])
        older.setattr("research.documents.reading.read_by_rules", lambda subject: [])
        assert told(acme) == [("filing", "mention")]
    Reading.objects.update(events_version=0)

    assert told(acme) == [("filing", "mention")] and StatedEvent.objects.get().kind == "departure"


def test_a_guidance_cut_interrupts_once(acme):
    cut = "Acme Sensors today lowered its full-year 2027 revenue guidance to $1.2 billion from $1.4 billion."
    publish(acme, f"Acme Sensors Updates Full-Year Outlook\n{cut}", ago(hours=1), "release")
    run_json("brief")

    [loud] = [each for each in events(acme) if each["level"] == "interrupt"]

    assert "$1.2 billion" in loud["text"]


def test_a_marked_lead_is_quoted_without_its_dateline(acme):
    left = "Acme Sensors said that its chief financial officer resigned, effective immediately."
    publish(acme, f"DAYTON, Ohio, March 2, 2026 (GLOBE NEWSWIRE) -- {left}", ago(hours=1), "news")
    events(acme)

    [signal] = Signal.objects.filter(material=True)

    assert signal.quote == left == signal.document.text[signal.start : signal.end]


def test_guidance_that_newer_rules_find_in_old_results_does_not_interrupt(monkeypatch):
    acme = hold(at=ago(days=20))
    Holding.objects.update(added_at=ago(days=20))
    cut = "Acme Sensors today lowered its full-year 2027 revenue guidance to $1.2 billion from $1.4 billion."
    publish(acme, f"Acme Sensors reports third quarter results.\n{RESULTS}\n{cut}", ago(days=15), "release")
    with monkeypatch.context() as older:
        older.setattr("debate.inputs.publications.all_guidance", lambda figures: [])
        older.setattr("research.documents.reading.read_by_rules", lambda subject: [])
        run_json("brief")
        assert told(acme) == [("earnings", "interrupt")]

    assert told(acme) == [("earnings", "interrupt"), ("guidance", "mention")]
