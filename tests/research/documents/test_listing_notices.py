import pytest

from research.documents.ingest import ingest
from research.documents.reading import read_now
from research.documents.rules.listing_notices import moves_listing
from research.models import Company
from tests.support.sec import page

TITLE = (
    "Item 3.01 Notice of Delisting or Failure to Satisfy a Continued Listing Rule or Standard; "
    "Transfer of Listing."
)
MOVES = [
    "The board has chosen to transfer the listing of the stock from Nasdaq to the New York Stock Exchange.",
    "Today Acme told the NYSE that it will voluntarily delist its common stock. It expects the stock to "
    "begin trading on The Nasdaq Global Select Market on June 3.",
    "Acme's board decided to withdraw its shares from Nasdaq and to list them with the NYSE. Trading on "
    "Nasdaq will be suspended at Friday's close. The change is not the result of any failure to meet a rule.",
    "From Monday the New York Stock Exchange will be the home of Acme's stock, now listed on Nasdaq.",
]
DELISTINGS = [
    "Nasdaq told Acme that it is not in compliance with the minimum bid price rule.",
    "Acme will transfer to the Nasdaq Capital Market, which gives it 180 days to regain compliance.",
    "Acme will voluntarily delist from the NYSE, and move its shares to the OTCQX market.",
    "On completing the merger, Acme asked the NYSE to suspend trading and to delist its stock.",
    "Acme received a letter from the exchange.",
    "The NYSE will begin proceedings to delist Acme, which intends to apply to Nasdaq.",
    "Acme received a notice that the NYSE will suspend its stock. It expects to apply to NYSE American.",
]


@pytest.mark.parametrize("body", MOVES + DELISTINGS)
def test_only_a_move_to_another_exchange_is_no_delisting(body):
    text = f"FORM 8-K\n{TITLE}\n{body}\nItem 7.01 Regulation FD Disclosure\nWe may fail to move to Nasdaq."

    assert moves_listing(text) == (body in MOVES)


@pytest.mark.parametrize(("body", "alarmed"), [(MOVES[1], False), (DELISTINGS[2], True)])
def test_leaving_one_exchange_for_another_raises_no_alarm(body, alarmed):
    acme = Company.objects.create(ticker="ACME", name="Acme Inc.")
    filing = page("UNITED STATES SECURITIES AND EXCHANGE COMMISSION", "FORM 8-K", TITLE, body, "SIGNATURES")
    document, _ = ingest(filing.encode(), "8-K.html", acme)

    read_now([document], acme)

    assert moves_listing(document.text) != alarmed
    assert document.signals.filter(material=True, direction=-1).exists() == alarmed
