"""Finds which of the owner's other companies are in a company's sector. Uses stored rows only."""

from collections.abc import Sequence
from datetime import datetime

from audit.base.days import new_york_day
from research.market.moves.stored import backdrop, price_record
from research.models import Company
from research.portfolio.exposure.makeups import stored_sectors


def other_companies(company: Company) -> list[Company]:
    """Returns those that the owner holds or watches, less funds and the company's own other shares."""
    others = Company.objects.filter(holding__isnull=False, is_fund=False).exclude(pk=company.pk)
    return list(others.exclude(cik=company.cik) if company.cik else others)


def in_its_sector(company: Company, others: Sequence[Company], as_of: datetime) -> list[Company]:
    """Goes by Yahoo's sector where both have one, or else by the sector fund that each price follows."""
    if not others:
        return []
    named = stored_sectors([company, *others])
    by_name = {other for other in others if other in named} if company in named else set()
    followed = _followed([company, *(other for other in others if other not in by_name)], as_of)

    def is_alike(other: Company) -> bool:
        sectors = named if other in by_name else followed
        return company in sectors and sectors[company] == sectors.get(other)

    return list(filter(is_alike, others))


def _followed(companies: Sequence[Company], as_of: datetime) -> dict[Company, str]:
    if len(companies) < 2:
        return {}
    today = new_york_day(as_of)
    against = backdrop(today, as_of)
    if not against.sectors:
        return {}
    moves = {company: price_record(company, today, as_of, against).moves for company in companies}
    return {company: found[-1].sector for company, found in moves.items() if found and found[-1].sector}
