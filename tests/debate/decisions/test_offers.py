"""Under offer: when the state opens, changes and ends."""

from dataclasses import replace

import pytest

from debate.decisions.offers import standing_offer
from research.events.event import Side
from tests.debate.decisions.deals import at, event

AGREED = event("takeover", party="Norvane Holdings", cash=56)


def standing(*events, day="06-01"):
    offer = standing_offer(events, at(day))
    return offer and offer.words


def test_it_lasts_until_the_deal_closes_or_ends():
    assert standing(AGREED) == "A sale is agreed with Norvane Holdings, at $56.00 a share in cash."
    assert not standing(AGREED, event("takeover", "05-01", "done"))
    assert not standing(AGREED, event("takeover", "05-01", "ended", party="Norvane"))


def test_a_report_that_recalls_an_ended_deal_does_not_revive_it():
    recalled = replace(AGREED, is_news=False, published_at=at("05-08"))
    assert standing(recalled)
    assert not standing(AGREED, event("takeover", "05-01", "ended"), recalled)


@pytest.mark.parametrize(
    "other",
    [
        event("takeover", "04-01", "proposed", party="Quell Holdings", cash=60),
        event("takeover", "04-01", "ended", party="Quell Holdings"),
        event("takeover", "04-01", "proposed", news=False, party="Norvane", cash=48),
        event("takeover", "04-01", "ended", news=False),
        replace(event("takeover", "04-01", "ended"), is_own=False),
        replace(event("takeover", "04-01", "done"), side=Side.BUYER),
    ],
    ids=["a rival", "a rival leaves", "an old bid", "an old rejection", "the press", "its own purchase"],
)
def test_what_leaves_a_signed_deal_as_it_stands(other):
    assert standing(AGREED, other) == standing(AGREED)


def test_a_raised_bid_keeps_its_buyer_and_the_day_of_the_first():
    offer = standing_offer([AGREED, event("takeover", "04-01", cash=60)], at("06-01"))
    assert "Norvane Holdings, at $60.00" in offer.words
    assert (offer.first_reported, offer.priced_at) == (at("03-03"), at("04-01"))


def test_one_filing_may_end_one_deal_and_agree_another():
    topped = (
        event("takeover", "04-01", party="Quell", cash=61),
        event("takeover", "04-01", "ended", party="Norvane"),
    )
    offer = standing_offer([AGREED, *topped], at("06-01"))
    assert "Quell, at $61.00" in offer.words and offer.first_reported == at("03-03")


@pytest.mark.parametrize(
    "bid",
    [
        replace(AGREED, is_own=False),
        event("takeover", stage="reported", cash=56),
        event("tender_offer", stage="proposed", cash=40, quote="An offer for up to 2,000,000 shares."),
        event("tender_offer", stage="proposed", cash=50, quote="An offer to buy up to 20% of the shares."),
    ],
)
def test_a_rumour_or_a_bid_for_a_part_opens_nothing(bid):
    assert not standing(bid)


def test_a_proposal_that_is_never_named_again_lapses():
    proposed = event("takeover", stage="proposed", cash=56)
    assert standing(proposed, day="04-01") and not standing(proposed, day="08-01")


def test_what_the_rules_guessed_is_quoted():
    guess = replace(event("takeover", quote="Acme to be acquired by Norvane."), is_stated=False)
    assert standing(guess) == "The company said “Acme to be acquired by Norvane.”"
