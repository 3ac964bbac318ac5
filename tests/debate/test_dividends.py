"""A dividend that is cut or missed, from the prices to the owner's events, tripwires and income."""

from datetime import timedelta
from decimal import Decimal

import pytest
from django.utils import timezone

from debate.inputs.theses import add_tripwire
from research.documents.stated_events import add_events
from research.events.event import Event, Quote, Stage, Term
from research.market import snapshots
from research.market.prices import store_bars
from research.market.types import Bar, Ratios
from research.text.amounts import Amount, Unit
from research.trading_days import last_closed_day
from tests.support.commands import run_json, run_text
from tests.support.holdings import calm_closes, hold, publish
from tests.support.yahoo import trading_days

A_QUARTER = 63


def payer(*amounts, last_paid=0):
    """Holds 10 shares at $200. `last_paid` is in trading days before the last close."""
    company, closes = hold(), calm_closes(days=330)
    days = trading_days(last_closed_day(timezone.now()), len(closes))
    paid = {days[-1 - last_paid - A_QUARTER * back]: amount for back, amount in enumerate(reversed(amounts))}
    bars = [
        Bar(day, Decimal(str(close)), volume=1_000_000, dividend=Decimal(str(paid.get(day, 0))))
        for day, close in zip(days, closes, strict=True)
    ]
    store_bars(company, bars, "yahoo")
    return company


def events():
    run_json("brief")
    return [(event["kind"], event["level"]) for event in run_json("events") if "dividend" in event["kind"]]


def test_a_halved_dividend_interrupts_with_no_document():
    payer(1, 1, 1, 0.5)

    assert events() == [("dividend_cut", "interrupt")]
    assert "its dividend by 50%, from $1.00 to $0.50 a share" in " ".join(run_text("events").split())
    assert [(row["per_share"], row["yearly_usd"], row["yield_pct"]) for row in run_json("income")] == [
        (0.5, 20, 1)
    ]


@pytest.mark.parametrize("amounts", [(1, 1, 1, 1), (1, 1, 6, 1), (1, 1, 1, 6)])
def test_a_special_dividend_is_no_cut_and_no_income(amounts):
    payer(*amounts)

    assert events() == []
    assert run_json("income")[0]["yearly_usd"] == 40


def test_what_may_be_a_move_to_monthly_payments_is_only_mentioned():
    payer(0.9, 0.9, 0.9, 0.3)

    assert events() == [("dividend", "mention")]


@pytest.mark.parametrize(("is_declared", "told", "yearly"), [(False, 1, 0), (True, 0, 40)])
def test_an_overdue_payment_interrupts_unless_it_is_declared(clock, is_declared, told, yearly):
    now = clock("2025-09-03T08:00")
    company = payer(1, 1, 1, last_paid=89)
    if is_declared:
        snapshots.save(company, Ratios(None, "USD", ex_dividend=now.date() + timedelta(days=9)), now)

    assert events() == [("dividend_cut", "interrupt")] * told
    (income,) = run_json("income")
    assert (income["yearly_usd"], income["next_ex_date"]) == (yearly, "2025-09-12" if is_declared else None)


@pytest.mark.parametrize(
    ("typed", "fires"),
    [
        ("dividend below 0.75", True),
        ("dividend is cut", True),
        ("dividend drops 20%", True),
        ("the dividend is halved", True),
        ("dividend suspended", False),
        ("yield below 1.5%", True),
        ("dividend yield above 3%", False),
    ],
)
def test_a_tripwire_sees_the_halved_dividend(typed, fires):
    add_tripwire(payer(1, 1, 1, 0.5), typed)

    run_json("brief")

    (state,) = run_json("thesis", "show", "ACME")["tripwires"]
    assert (state["fired"], bool(state["value"])) == (fires, True)


def test_a_level_for_the_dividend_follows_a_split(clock):
    clock("2025-08-20T12:00")
    company = payer(1, 1, 1)
    tripwire = add_tripwire(company, "dividend below 0.90")
    days = trading_days("2025-08-21", 2)
    after = [Bar(days[0], Decimal(200)), Bar(days[1], Decimal(100), split=Decimal(2))]
    store_bars(company, after, "yahoo")

    assert str(tripwire.condition) == "dividend below 0.45"


def test_an_announced_cut_sets_the_rate_before_it_is_paid():
    company = payer(1, 1, 1, last_paid=30)
    said = "The board lowered the quarterly dividend to $0.40 a share from $1.00."
    rates = {"new_rate": "0.40", "old_rate": "1.00"}
    terms = [
        Term(name, Quote(said), Amount.of(Decimal(rate), Unit.PER_SHARE, "USD"))
        for name, rate in rates.items()
    ]
    cut = Event("dividend_cut", Stage.AGREED, quotes=(Quote(said),), terms=tuple(terms), is_stated=True)
    add_events(publish(company, said, kind="release"), company, [cut], "a model")

    (income,) = run_json("income")

    assert (income["per_share"], income["yearly_usd"], income["note"]) == (0.4, 16, "cut announced")


def test_a_cut_that_was_announced_weeks_before_it_is_paid_interrupts_once(clock):
    announced = clock("2025-07-15T08:00")
    company = payer(1, 1, 1, last_paid=30)
    said = (
        "Acme Sensors Inc. Cuts Quarterly Dividend by 50%\nAcme Sensors Inc. today announced that its board"
    )
    publish(
        company,
        f"{said} reduced the quarterly dividend to $0.50 per share.",
        announced,
        "release",
        title=said.splitlines()[0],
    )
    assert events() == [("dividend_cut", "interrupt")]

    clock("2025-08-29T08:00")
    days = [day for day in trading_days("2025-08-28", 40) if day >= announced.date()]
    bars = [Bar(day, Decimal(200 + day.day % 2), volume=1_000_000) for day in days]
    store_bars(company, [*bars[:-1], Bar(days[-1], Decimal(200), dividend=Decimal("0.5"))], "yahoo")
    events()

    cuts = [event for event in run_json("events", "ACME") if event["kind"] == "dividend_cut"]
    assert sorted(event["level"] for event in cuts) == ["interrupt", "mention"]
    assert len({event["story"] for event in cuts}) == 1
