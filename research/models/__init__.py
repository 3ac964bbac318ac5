from research.models.companies import Company, Holding, LastFetch
from research.models.documents import DateReading, Document, Reading, Signal, TableLayout
from research.models.events import StatedEvent
from research.models.feeds import Feed, FeedItem, InboxFile, LatestCall
from research.models.figures import (
    FigureReading,
    GuidanceRevision,
    ReportedFigure,
    StatedFigure,
    TaggedReport,
)
from research.models.market import MarketSnapshot, PriceBar
from research.models.ownership import (
    CurrentFilingsCursor,
    FilingCursor,
    ListedFiling,
    Manager,
    ManagerReport,
    WantedFiling,
)
from research.models.portfolio import AccountPosition, CorporateAction, HoldingsImport, PortfolioSnapshot
from research.models.redlines import Change, Comparison

__all__ = [
    "AccountPosition",
    "Change",
    "Company",
    "Comparison",
    "CorporateAction",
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
    "StatedEvent",
    "StatedFigure",
    "TableLayout",
    "TaggedReport",
    "WantedFiling",
]
