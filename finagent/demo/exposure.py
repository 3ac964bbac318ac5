"""Gives the fictional portfolio its sectors, and an index fund that holds two of its companies."""

from datetime import datetime

from django.utils import timezone
from rich.console import Group
from rich.rule import Rule

from research.market.types import CASH, FundHolding, Makeup
from research.models import Company, Holding
from research.portfolio.exposure.makeups import exposure_of, store_makeup
from research.portfolio.exposure.terminal import show_exposure
from research.portfolio.positions import valuations
from research.tickers import BENCHMARK

SOURCE = "Fictional"
FUND_SHARES = 20
SECTORS = {"ZBRN": "Industrials", "ZHLV": "Technology", "ZOAK": "Utilities"}
FUND_SECTORS = {"Technology": 0.45, "Industrials": 0.3, "Healthcare": 0.23, CASH: 0.02}
FUND_HOLDINGS = (
    FundHolding("ZQLL", "Quillstone Semiconductor", 0.16),
    FundHolding("ZHLV", "Halvermere Software", 0.12),
    FundHolding("ZBRN", "Brindlemoor Robotics", 0.07),
)


def load_fund(now: datetime) -> Company:
    """Adds the index fund to the holdings, and returns it."""
    today = timezone.localdate(now)
    for company in Company.objects.filter(ticker__in=SECTORS):
        store_makeup(company, Makeup(SOURCE, today, {SECTORS[company.ticker]: 1}), now)
    fund = Company.objects.get(ticker=BENCHMARK)
    Holding.objects.create(company=fund, quantity=FUND_SHARES)
    covered = sum(part.weight for part in FUND_HOLDINGS)
    store_makeup(fund, Makeup(SOURCE, today, FUND_SECTORS, FUND_HOLDINGS, covered), now)
    return fund


def show_sectors(now: datetime) -> Group:
    exposure = exposure_of(valuations(now), timezone.localdate(now))
    return Group("", Rule("finagent exposure"), show_exposure(exposure))
