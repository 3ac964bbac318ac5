from research.models.companies import Company, Holding, LastFetch
from research.models.documents import Document, Signal
from research.models.market import MarketSnapshot, PriceBar, ReportedFigure

__all__ = [
    "Company",
    "Document",
    "Holding",
    "LastFetch",
    "MarketSnapshot",
    "PriceBar",
    "ReportedFigure",
    "Signal",
]
