"""What the rules take a headline or an 8-K's item for."""

from types import SimpleNamespace

import pytest

from research.documents.rules.events import events_by_rules
from research.documents.subjects import Subject
from research.models import Company, Document

ACME = Company(ticker="ACME", name="Acme Sensors Inc.")


def guessed(text, **fields):
    document = Document(**{"kind": "release", "title": text.split("\n")[0], "text": text, **fields})
    document.content_hash = text
    events = events_by_rules(Subject(document, ACME, (), (), True))
    return events[0] if events else SimpleNamespace(kind="", stage="reported", quotes=())


@pytest.mark.parametrize(
    ("headline", "expected"),
    [
        ("Acme Sensors to Be Acquired by Bolt", "takeover agreed"),
        ("Bolt to Acquire Acme Sensors for $2 Billion", "takeover agreed"),
        ("Acme Sensors to Acquire Bolt", "acquisition agreed"),
        ("Bolt to Acquire Acme Sensors' Radar Unit", ""),
        ("Acme Sensors Confirms Receipt of Unsolicited Proposal", "takeover proposed"),
        ("Acme Sensors Board Rejects Unsolicited Proposal from Bolt", "takeover ended"),
        ("Bolt Commences Tender Offer for All Outstanding Shares of Acme Sensors", "tender_offer proposed"),
        ("Acme Sensors and Bolt Mutually Terminate Merger Agreement", "merger ended"),
        ("Acme Sensors Stockholders Approve Merger with Bolt", "meeting"),
        ("Acme Sensors Announces Cash Tender Offer for Senior Notes", "debt"),
        ("Acme Sensors Prices Offering of Convertible Senior Notes", "convertible proposed"),
        ("Acme Sensors Prices $500 Million Public Offering of Senior Notes", "debt"),
        ("Acme Sensors Suspends Quarterly Dividend", "dividend_cut"),
        ("Acme Sensors Reduces Debt and Declares Dividend", ""),
        ("Acme Sensors Announces CFO Transition", "departure"),
        ("Acme Sensors CEO to Present at Robotics Conference", "routine"),
        ("Acme Sensors: Invitation to Q4 Results Presentation", ""),
        ("Acme Sensors Appoints Former Bolt CEO to Its Board", ""),
        ("Acme Sensors Receives Complete Response Letter", "regulator"),
        ("Acme Sensors Phase 3 Trial Did Not Meet Its Primary Endpoint", "trial"),
        ("Acme Sensors Completes Enrollment in Phase 3 Trial; Data Expected in June", ""),
        ("Acme Sensors Files for Chapter 11 Protection", "distress"),
        ("Acme Sensors Regains Compliance with Nasdaq Listing Rule", ""),
        ("Acme Sensors Has No Plans for a Public Offering", ""),
        ("Acme Sensors Receives Subpoena and Retains Example LLP", "legal"),
        ("Example LLP Investigates the Merger Agreement of Acme Sensors", "solicitation"),
    ],
)
def test_a_headline_is_taken_for_its_kind(headline, expected):
    event = guessed(f"{headline}\n")
    assert f"{event.kind} {event.stage}".removesuffix("reported").strip() == expected


@pytest.mark.parametrize(
    ("item", "words", "kind"),
    [
        (
            "5.02",
            "A director will retire in May. The Chief Financial Officer resigned on Monday.",
            "departure",
        ),
        ("5.02", "A director told the board that she will retire in May.", ""),
        ("5.02", "If the Chief Executive Officer resigns, he is paid for one more year.", ""),
        ("5.02", "The committee set the bonuses. It met in March. They exclude any impairment charge.", ""),
        ("8.01", "The board of the Company has voted to suspend the quarterly dividend.", "dividend_cut"),
        ("1.01", "The Company entered into a credit agreement with its usual lenders.", "debt"),
    ],
)
@pytest.mark.parametrize("between", ["\n", " "], ids=["under its title", "on its title's line"])
def test_an_item_is_taken_by_its_lead(item, words, kind, between):
    event = guessed(f"Item {item} Other Events.{between}{words}", kind="filing", form="8-K", items=[item])
    assert event.kind == kind
    assert all(quote.words in words for quote in event.quotes)
