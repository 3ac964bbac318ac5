"""Finished debates and prices, written straight to the database."""

from datetime import timedelta
from decimal import Decimal

from audit.model_io import PERSONA_SLOTS
from briefings.models import Briefing
from debate.models import Check, Debate, Opinion, Pool, Verdict
from research.market.prices import store_bars
from research.market.types import Bar
from research.models import Company
from tests.research.market.made_up import at
from tests.support.yahoo import trading_days


def company(ticker):
    return Company.objects.get_or_create(ticker=ticker)[0]


def priced(ticker, steps=None, last_day="2025-12-31", source="yahoo"):
    """100 from August of 2025 on. `steps` maps a day to the price from then on."""
    price, bars = 100, []
    for day in trading_days("2025-12-31", 105):
        price = (steps or {}).get(str(day), price)
        bars += [Bar(day, Decimal(price), Decimal(price))] * (str(day) <= last_day)
    store_bars(company(ticker), bars, source)


def looked(ticker, when, outcome="quiet", **fields):
    return Check.objects.create(company=company(ticker), as_of=at(when), outcome=outcome, **fields)


def debated(
    ticker, when, call="strong bullish", outcome="briefed", *, model="a-model", historical=False, **personas
):
    """A persona agrees with the call, unless given as "weak bearish", or as "" to abstain."""
    about = {"company": company(ticker), "as_of": at(when)}
    debate = Debate.objects.create(
        **about,
        pool=Pool.objects.create(**about, items=[]),
        historical=historical,
        routes=dict.fromkeys(PERSONA_SLOTS, model),
        deadline=at(when),
        closed_at=at("2026-05-01 08:00") if historical else at(when) + timedelta(minutes=2),
    )
    strength, _, direction = call.partition(" ")
    for persona in PERSONA_SLOTS:
        conviction, _, stance = personas.get(persona, f"moderate {direction or 'neutral'}").partition(" ")
        vote = {"stance": stance, "conviction": conviction, "abstention": "" if stance else "Silent."}
        Opinion.objects.create(debate=debate, persona=persona, **vote)
    Verdict.objects.create(debate=debate, strength=strength, direction=direction, veto=0, passes=1, rules=[])
    looked(ticker, when, "debated", debate=debate, historical=historical)
    return Briefing.objects.create(debate=debate, outcome=outcome, content={"headline": call}, cost_usd=0)
