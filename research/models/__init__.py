from research.models.companies import Company, Holding, LastFetch
from research.models.documents import Document, Signal
from research.models.market import PriceBar

__all__ = ["Company", "Document", "Holding", "LastFetch", "PriceBar", "Signal"]
