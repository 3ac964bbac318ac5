"""A company's accounts, from the figures that it tags in its SEC reports."""

from research.market.xbrl.accounts import Accounts
from research.market.xbrl.extraction import extract
from research.market.xbrl.figure import QUARTER_DAYS, YEAR_DAYS, Figure
from research.market.xbrl.tags import FORMS, TAGS

__all__ = ["FORMS", "QUARTER_DAYS", "TAGS", "YEAR_DAYS", "Accounts", "Figure", "extract"]
