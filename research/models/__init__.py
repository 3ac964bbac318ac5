from research.models.companies import Company, Holding, LastFetch
from research.models.documents import Document, Signal
from research.models.market import MarketSnapshot, PriceBar, ReportedFigure
from research.models.portfolio import PortfolioSnapshot, SyncedHolding

__all__ = [
    "Company",
    "Document",
    "Holding",
    "LastFetch",
    "MarketSnapshot",
    "PortfolioSnapshot",
    "PriceBar",
    "ReportedFigure",
    "Signal",
    "SyncedHolding",
]
