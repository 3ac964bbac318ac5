"""What the owner is told that an offer pays, as documents change it or give only a part of it."""

import pytest

from research.text.dates import day_words
from research.trading_days import last_closed_day
from tests.debate.test_authority import events
from tests.debate.test_typed_events import ago, answer, file, proposal
from tests.support.holdings import hold
from tests.support.pages import parsed

CASH = "The Company agreed to be acquired by Bolt for $250.00 per share in cash."
MIXED = "The Company agreed to be acquired by Bolt for $150.00 in cash and 0.5 Bolt shares for each share."


def deal(words, stage="agreed", new=True, **terms):
    return proposal("takeover", words, stage=stage, new=new, **{k: (v, words) for k, v in terms.items()})


IN_CASH = deal(CASH, party="Bolt", cash="$250.00")
IN_BOTH = deal(MIXED, party="Bolt", cash="$150.00", ratio="0.5")


@pytest.fixture
def shown(model_server, owner_client):
    """Files each proposal's sentence, `apart` days apart, and returns the offer as Today shows it."""

    def after(*proposals, apart=1):
        acme = hold()
        answer(model_server, *(each for each in proposals if not isinstance(each, str)))
        for at, each in enumerate(reversed(proposals)):
            words = each if isinstance(each, str) else each["quote"]
            file(acme, "8.01", words, at=ago(days=at * apart, hours=2))
        lines = " ".join(each["text"] for each in events(acme))
        return " ".join(card.text() for card in parsed(owner_client.get("/")).css(".offer")), lines

    return after


def test_a_bid_that_turns_to_cash_loses_its_shares(shown):
    words = "Under the amended merger agreement, Bolt will pay $260.00 per share, all in cash."
    offer, _ = shown(IN_BOTH, deal(words, party="Bolt", cash="$260.00"))
    assert "you would get $2,600 in cash." in offer and "0.5" not in offer


@pytest.mark.parametrize(
    ("first", "later"),
    [
        (IN_BOTH, deal("The merger agreement now has a cash part of $170.00 a share.", cash="$170.00")),
        (IN_CASH, deal("Under the amended merger agreement, the ratio is 2.5 shares.", ratio="2.5")),
        (IN_CASH, deal("Bolt raised the price in the merger agreement to $270.00 per share.", party="Bolt")),
        (IN_CASH, "Bolt agreed to acquire the Company at a higher price of $270.00 per share."),
    ],
    ids=["only the cash", "only the shares", "no term", "read by the rules"],
)
def test_a_new_price_that_is_not_known_whole_withholds_the_sums(shown, first, later):
    offer, _ = shown(first, later)
    assert "A sale is agreed with Bolt." in offer and "you would get" not in offer


@pytest.mark.parametrize(
    "later",
    [
        deal("Another firm made a proposal to acquire it at $280.00 a share.", "proposed", cash="$280.00"),
        deal("Bolt had first offered to buy it for 2.1 of its shares.", new=False, ratio="2.1"),
        "The Company rejects an unsolicited proposal from another firm.",
        deal("The board rejected a mini-tender offer to purchase shares.", "ended"),
        deal("In 2019 it completed its merger with Quell.", "done", new=False, party="Quell"),
    ],
    ids=["an unnamed rival", "an old bid in shares", "a rival is rejected", "a mini-tender", "an old merger"],
)
def test_what_leaves_the_agreed_price_standing(shown, later):
    offer, _ = shown(IN_CASH, later)
    assert "agreed with Bolt, at $250.00 a share in cash." in offer and "get $2,500 in cash." in offer


def test_a_bid_after_a_lapsed_one_is_measured_from_its_own_day(shown):
    old = deal("Bolt made a proposal to acquire the Company.", "proposed", party="Bolt")
    offer, _ = shown(old, IN_CASH, apart=150)
    assert f"on {day_words(last_closed_day(ago(hours=2)))}" in offer.partition("before the bid")[0]


@pytest.mark.parametrize(
    "partial",
    [
        deal(MIXED, cash="$150.00"),
        deal(MIXED, ratio="0.5"),
        deal(MIXED, cash="$155.00", ratio="0.5"),
        deal("Bolt agreed to acquire the Company for $150.00 in cash and one Bolt share.", cash="$150.00"),
        deal("Bolt agreed to acquire the Company for $125.00 per share or $250.00 per ADS.", cash="$125.00"),
    ],
    ids=["no shares", "no cash", "wrong cash", "a share in words", "an ordinary share's"],
)
def test_a_part_of_the_payment_is_never_told_as_the_whole(shown, partial):
    offer, lines = shown(partial)
    assert f"“{partial['quote']}”" in lines and "you would get" not in offer


def test_the_price_of_an_ads_is_used(shown):
    words = "Bolt agreed to acquire the Company for $125.00 per share or $250.00 in cash per ADS."
    assert "you would get $2,500 in cash." in shown(deal(words, cash="$250.00"))[0]
