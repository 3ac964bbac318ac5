"""What each kind of event means for the owner. Every expected figure was worked out apart from the code."""

from dataclasses import replace
from decimal import Decimal

import pytest

from debate.decisions.meaning import meaning_of
from debate.decisions.offer_sums import offer_meaning
from debate.decisions.offers import standing_offer
from research.events.wording import clause
from tests.debate.decisions.deals import at, event, stake

QUARTERLY = {
    day: {"dividend": Decimal("0.50")} for day in ("2025-05-15", "2025-08-15", "2025-11-14", "2026-02-13")
}


def said(found):
    return [fact.text for fact in found.facts] + list(found.gaps)


def of_offer(held, *events):
    return said(offer_meaning(standing_offer(events, at("03-05")), held))


def test_a_cash_offer():
    assert of_offer(stake(55, 55), event("takeover", cash=56)) == [
        "For your 100 shares you would get $5,600 in cash.",
        "The offer of $56.00 is 24.4% above the close of $45.00 on 2026-03-02, before the bid.",
        "At the close of $55.00 on 2026-03-04, the spread left to gain is $1.00 a share, or 1.8%.",
        "If the deal fails and the price returns to $45.00, it falls 18.2%, or $1,000 on your shares.",
    ]


def test_before_the_first_close_there_is_no_spread():
    assert len(of_offer(stake(), event("takeover", "03-05", cash=56))) == 2


def test_the_premium_is_from_before_a_rumour_or_a_late_filing():
    rumour = replace(event("takeover", "02-25", "reported"), is_own=False)
    assert "$45.00 on 2026-02-24" in of_offer(stake(*[47] * 4, 55, 55), rumour, event("takeover", cash=56))[1]
    assert "$45.00 on 2026-02-27" in of_offer(stake(55, 55, 55), event("takeover", cash=56))[1]


def test_a_price_above_the_offer_and_a_short_position():
    owed, _, spread, fall = of_offer(stake(58, 58, quantity=-10), event("takeover", cash=56))
    assert owed == "Being short 10 shares, you would owe $560 in cash."
    assert spread.endswith("ACME is 3.6% above the offer.") and "your" not in fall


def test_an_offer_in_shares_moves_with_the_buyers_price():
    bid = event("takeover", cash=20, ratio=0.45, ticker="NORV")
    _, premium, spread, _ = of_offer(replace(stake(52, 52), buyer=stake(80, 76, 76).stock), bid)
    assert premium.startswith("The offer, then worth $56.00 a share, was 24.4% above the close of $45.00")
    assert spread.endswith("worth $54.20 a share, and the spread left to gain is $2.20 a share, or 4.2%.")
    assert "does not fit" in of_offer(replace(stake(52, 52), buyer=stake(900, 900, 900).stock), bid)[-1]

    proceeds, *_, gap = of_offer(stake(55, 55), bid)
    assert proceeds == "For your 100 shares you would get $2,000 in cash and 45 shares of NORV."
    assert (
        gap == "Not worked out: the premium and the spread, as the price of the buyer's shares is not known"
    )


@pytest.mark.parametrize(
    ("held", "bid", "why"),
    [
        (stake(55, 55), event("takeover", cash=56, currency="CAD"), "it is in CAD"),
        (stake(55, 55), event("takeover", cash=56, currency=""), "an unknown currency"),
        (stake(55, 55), event("takeover", cash=5.6), "does not fit the listed share"),
        (
            stake(55, 55),
            event("takeover", cash=30, quote="$30.00 and 0.25 of a Norvane share"),
            "not known exactly",
        ),
        (stake(55, 55, marks={"2026-03-04": {"split": Decimal(2)}}), event("takeover", cash=56), "a split"),
    ],
)
def test_an_unsure_offer_gives_no_sum(held, bid, why):
    lines = of_offer(held, bid)
    assert not any(words in line for line in lines for words in ("would get", "above", "to gain"))
    assert "Not worked out: your proceeds" in lines[-1] and why in lines[-1]


@pytest.mark.parametrize(
    ("happened", "expected"),
    [
        *(
            (
                event(kind, amount=90e6),
                "$90 million is 10.0% of ACME's market value of $900 million on 2026-03-04.",
            )
            for kind in (
                "acquisition",
                "disposal",
                "spin_off",
                "buyback",
                "legal",
                "incident",
                "restructuring",
            )
        ),
        (event("buyback", shares=1e6), "1 million shares are 5.0% of the 20 million outstanding."),
        (event("spin_off", ratio=0.25), "For your 100 shares you would get 25 shares in the new company."),
        (
            event("special_dividend", cash=2.25),
            "$2.25 a share is 5.0% of the close of $45.00 on 2026-03-02, "
            "and comes to $225 on your 100 shares.",
        ),
        (
            event("legal", amount=90e6, currency="EUR"),
            "Not worked out: its size against the company, as it is in EUR, and the price is in USD",
        ),
    ],
)
def test_sizes(happened, expected):
    assert said(meaning_of(happened, stake(market_cap=900e6))) == [expected]


def test_dilution_and_discount():
    held = stake(market_cap=900e6)
    assert said(meaning_of(event("offering", shares=5e6, price=36), held)) == [
        "The 5 million new shares would add 25.0% to the 20 million outstanding, "
        "so each share would own 20.0% less of the company.",
        "The price of $36.00 is 20.0% below the close of $45.00 on 2026-03-02.",
    ]
    converted, premium, _ = said(meaning_of(event("convertible", amount=120e6, conversion_price=60), held))
    assert converted.startswith("If converted, about 2 million new shares would add 10.0%")
    assert premium.startswith("The conversion price of $60.00 is 33.3% above")
    assert "about 1 million new shares" in said(meaning_of(event("offering", amount=45e6), held))[0]
    with_warrants = event("offering", shares=5e6, quote="It sells shares and warrants.")
    assert said(meaning_of(with_warrants, held))[0].endswith("That leaves out any warrants.")


def test_dilution_is_withheld_without_a_count_or_for_shares_that_are_not_new():
    assert said(meaning_of(event("offering", shares=5e6), stake())) == [
        "Not worked out: the dilution, as the number of shares outstanding is not known"
    ]
    resale = event("offering", shares=5e6, quote="An offering by selling stockholders.")
    assert not meaning_of(resale, stake(market_cap=900e6)).facts
    assert (clause(resale), clause(event("offering", shares=5e6))) == ("", "is selling 5,000,000 shares")


@pytest.mark.parametrize(
    ("change", "expected"),
    [
        (event("dividend_cut", new_rate=0.2), "falls from $200 to $80.00 (down 60.0%)."),
        (event("dividend_cut", new_rate=0.8, old_rate=2), "falls from $200 to $80.00 (down 60.0%)."),
        (event("dividend_cut", new_rate=0.1, frequency="monthly"), "falls from $200 to $120 (down 40.0%)."),
        (
            event("dividend_cut", quote="The board suspended the quarterly dividend."),
            "falls from $200 to nothing.",
        ),
        (event("dividend_raise", new_rate=0.55, old_rate=0.5), "rises from $200 to $220 (up 10.0%)."),
    ],
)
def test_yearly_income_before_and_after(change, expected):
    assert said(meaning_of(change, stake(marks=QUARTERLY))) == [
        f"Your yearly income on 100 shares {expected}"
    ]


@pytest.mark.parametrize(
    ("change", "marks"),
    [
        (event("dividend_cut", new_rate=0.2, old_rate=0.5), None),
        (event("dividend_cut", new_rate=0.4, quote="A new annual rate of $0.40."), QUARTERLY),
        (event("dividend_cut", new_rate=0.8), QUARTERLY),
    ],
)
def test_income_is_withheld_when_the_rates_period_is_unsure(change, marks):
    found = meaning_of(change, stake(marks=marks))
    assert not found.facts and "your yearly income" in found.gaps[0]


def test_cash_against_a_years_burn():
    assert said(meaning_of(event("trial"), stake(cash=150e6, free_cash_flow=-120e6)))[0].endswith(
        "had used $120 million in a year: 15 months at that rate."
    )
    assert not said(meaning_of(event("regulator"), stake(cash=150e6, free_cash_flow=20e6)))


def test_nothing_is_worked_out_from_a_guess():
    assert not said(
        meaning_of(replace(event("legal", amount=90e6), is_stated=False), stake(market_cap=900e6))
    )
