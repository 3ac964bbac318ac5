from research.models.companies import Company, Holding, LastFetch
from research.models.comparisons import Change, Comparison, FigureReading, GuidanceRevision, StatedFigure
from research.models.dates import DateReading
from research.models.documents import Document, Reading, Signal
from research.models.feeds import Feed, FeedItem, InboxFile, LatestCall
from research.models.market import MarketSnapshot, PriceBar, ReportedFigure, TaggedReport
from research.models.ownership import (
    CurrentFilingsCursor,
    FilingCursor,
    ListedFiling,
    Manager,
    ManagerReport,
    WantedFiling,
)
from research.models.portfolio import AccountPosition, HoldingsImport, PortfolioSnapshot, SyncedHolding

__all__ = [
    "AccountPosition",
    "Change",
    "Company",
    "Comparison",
    "CurrentFilingsCursor",
    "DateReading",
    "Document",
    "Feed",
    "FeedItem",
    "FigureReading",
    "FilingCursor",
    "GuidanceRevision",
    "Holding",
    "HoldingsImport",
    "InboxFile",
    "LastFetch",
    "LatestCall",
    "ListedFiling",
    "Manager",
    "ManagerReport",
    "MarketSnapshot",
    "PortfolioSnapshot",
    "PriceBar",
    "Reading",
    "ReportedFigure",
    "Signal",
    "StatedFigure",
    "SyncedHolding",
    "TaggedReport",
    "WantedFiling",
]
