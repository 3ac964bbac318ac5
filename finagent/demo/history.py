"""Invents the years behind a demo company's last quarter: its accounts, older prices and dividends."""

import math
import random
from dataclasses import replace
from datetime import date, timedelta
from decimal import Decimal
from typing import Any

from dateutil.relativedelta import relativedelta

from finagent.demo.portfolio import DemoCompany
from research.market.types import Bar
from research.trading_days import shift

QUARTERS, TRADING_DAYS, A_QUARTERS_DAYS = 24, 1260, 63
FILED_AFTER = timedelta(days=35)


def company_facts(demo: DemoCompany, last_end: date, last_filed: date) -> dict[str, Any]:
    """Returns what the SEC would hold for it, in the shape of its company facts."""
    rng = random.Random(demo.ticker)
    concepts: dict[str, Any] = {}
    for back in range(QUARTERS):
        end = last_end - relativedelta(months=3 * back, day=31)
        start, filed = end - relativedelta(months=2, day=1), end + FILED_AFTER if back else last_filed
        flows, balances = _quarter(demo, back, rng)
        for tags, since in ((flows, start), (balances, end)):
            for tag, value in tags.items():
                row = {
                    "start": str(since),
                    "end": str(end),
                    "val": value,
                    "form": "10-Q",
                    "filed": str(filed),
                }
                units = concepts.setdefault(tag, {"units": {}})["units"]
                units.setdefault("shares" if "Shares" in tag else "USD", []).append(row)
    return {"facts": {"us-gaap": concepts}}


def _quarter(demo: DemoCompany, back: int, rng: random.Random) -> tuple[dict[str, float], dict[str, float]]:
    """Returns the flows and the balances of the quarter that is `back` before the last."""
    wobble, flows = rng.gauss(1, 0.01) if back > 4 else 1, {}
    for tag, (year_ago, latest) in demo.figures.items():
        previous = demo.previous_quarter.get(tag, latest - (latest - year_ago) / 4)
        if back >= 4:
            value = year_ago * wobble / (1 + demo.quarterly_growth_pct / 100) ** (back - 4)
        else:
            value = previous - (previous - year_ago) * (back - 1) / 3 if back else latest
        flows[tag] = round(value, 2) if "PerShare" in tag else round(value, -5)
    revenue, shares = flows["Revenues"], round(demo.shares * 1e6 * (1 + 0.002 * back))
    income, written_off = (
        round(flows["EarningsPerShareDiluted"] * demo.shares * 1e6, -5),
        round(revenue / 25, -5),
    )
    flows |= {
        "NetIncomeLoss": income,
        "DepreciationDepletionAndAmortization": written_off,
        "NetCashProvidedByUsedInOperatingActivities": round(income * rng.gauss(1, 0.08) + written_off, -5),
        "PaymentsToAcquirePropertyPlantAndEquipment": round(revenue / 20, -5),
    }
    if not demo.dividends:
        flows["CommonStockDividendsPerShareDeclared"] = 0
    balances = {
        "EntityCommonStockSharesOutstanding": shares,
        "LongTermDebt": round(demo.debt * 1e6 * 0.98**back, -5),
        "CashAndCashEquivalentsAtCarryingValue": round(demo.figures["Revenues"][0] / 2, -5),
    }
    return flows, balances


def with_earlier_years(demo: DemoCompany, bars: list[Bar]) -> list[Bar]:
    """Adds older closes, which wander about a price that follows the company's growth."""
    rng, trend, away, earlier = random.Random(demo.name), float(bars[0].close), 0.0, [bars[0]]
    while len(earlier) + len(bars) <= TRADING_DAYS:
        trend /= 1 + demo.quarterly_growth_pct / 100 / A_QUARTERS_DAYS
        away = 0.995 * away + rng.gauss(0, 0.012)
        close = Decimal(f"{trend * math.exp(away):.2f}")
        earlier.append(Bar(shift(earlier[-1].date, -1), close, volume=rng.randint(800_000, 1_200_000)))
    return [*earlier[:0:-1], *bars]


def with_dividends(bars: list[Bar], dividends: tuple[str, ...], days_ago: int) -> list[Bar]:
    """Pays the dividends a quarter apart, the last of them `days_ago` trading days before the last close."""
    paid = dict(zip(bars[-1 - days_ago :: -A_QUARTERS_DAYS], map(Decimal, reversed(dividends)), strict=False))
    return [replace(bar, dividend=paid.get(bar)) for bar in bars]
